# A GitHub Actions workflow: copy it to .github/workflows/, and set EVALS and AGENT.
name: Agent tests
on: pull_request

permissions:
  contents: read

env:
  EVALS: examples/basic
  AGENT: examples/agent.py:assistant

defaults:
  run:
    shell: bash

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.base_ref }}
          path: baseline
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the agent, with agent-monitor among its dependencies
        run: pip install .

      - name: Test the base branch on this branch's cases, which it may fail
        run: |
          agent-monitor test "$EVALS" --agent "baseline/$AGENT" --report reports/baseline.json ||
            [ $? -eq 1 ]
      - name: Test this branch
        run: |
          agent-monitor test "$EVALS" --agent "$AGENT" \
            --report reports/candidate.json --junit reports/junit.xml
      - name: Compare them
        if: ${{ !cancelled() }}
        run: |
          agent-monitor compare reports/baseline.json reports/candidate.json \
            --format markdown >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports
