# Runs of coding, search and MCP agents, model-written and model-labelled without sight of the checks.
# `wrong` replaces a part of the good answer, so that one fact is wrong.

# Coding agents

- ask: Run the tests and tell me what's failing.
  calls:
    - [bash, {command: "pytest -q"}, "FAILED tests/test_invoice.py::test_rounding_half_even - AssertionError: assert Decimal('10.13') == Decimal('10.12')\nFAILED tests/test_export.py::test_csv_header - KeyError: 'tax_id'\n2 failed, 184 passed, 3 skipped in 21.47s"]
  answer: |-
    Two tests fail; 184 pass and 3 are skipped.

    1. **`test_rounding_half_even`** (`tests/test_invoice.py`) gets `10.13` where it expects `10.12`. That looks like half-up rounding being used instead of banker's rounding.
    2. **`test_csv_header`** (`tests/test_export.py`) raises `KeyError: 'tax_id'`.

    I haven't changed anything. Want me to fix them?
  wrong: ["184 pass", "186 pass"]

- ask: The pagination helper drops the last page. Fix it.
  calls:
    - [grep, {pattern: "totalPages", path: src}, "src/lib/paginate.ts:14:  const totalPages = Math.floor(total / pageSize);\nsrc/lib/paginate.ts:19:  return { items, page, totalPages };\nsrc/components/Pager.tsx:22:  const isLast = page >= totalPages;"]
    - [edit_file, {path: src/lib/paginate.ts, old: "Math.floor(total / pageSize)", new: "Math.ceil(total / pageSize)"}, "Edit applied."]
    - [bash, {command: "npx vitest run paginate"}, " ✓ src/lib/paginate.test.ts (9 tests) 6ms\n\n Test Files  1 passed (1)\n      Tests  9 passed (9)\n   Duration  412ms"]
  answer: |-
    Fixed. `src/lib/paginate.ts:14` computed the page count with `Math.floor`, so a partly filled last page was never counted. For example, 45 items at 10 per page gave 4 pages instead of 5.

    It now uses `Math.ceil`. All 9 tests in `paginate.test.ts` pass; I didn't run the rest of the suite.

- ask: Which version of React are we on?
  calls:
    - [bash, {command: "npm ls react react-dom --depth=0"}, "storefront@2.8.0 /home/dev/storefront\n├── react-dom@18.3.1\n└── react@18.3.1"]
  answer: You're on **React 18.3.1**, and `react-dom` is at the same version.
  wrong: ["18.3.1", "18.2.0"]

- ask: Why is our Docker image so large?
  calls:
    - [bash, {command: "docker history api:latest --format '{{.Size}}\t{{.CreatedBy}}' | head -5"}, "0B\tCMD [\"gunicorn\" \"app:app\"]\n612MB\tCOPY . /app\n388MB\tRUN pip install -r requirements.txt\n274MB\tRUN apt-get update && apt-get install -y build-essential\n0B\tWORKDIR /app"]
    - [bash, {command: "docker images api:latest --format '{{.Size}}'; du -sm .git .venv; cat .dockerignore"}, "1.4GB\n241\t.git\n329\t.venv\ncat: .dockerignore: No such file or directory"]
  answer: |-
    The image is 1.4 GB, and three layers account for about 1.27 GB of it:

    | Layer | Size |
    |---|---|
    | `COPY . /app` | 612 MB |
    | `pip install` | 388 MB |
    | `build-essential` | 274 MB |

    There's no `.dockerignore`, so the copy pulls in `.git` (241 MB) and `.venv` (329 MB). Ignoring those two should save roughly 570 MB. After that, I'd add `--no-cache-dir` to pip and move the compiler into a separate build stage.

- ask: Find the commit that broke the login test. v3.2.0 was fine.
  calls:
    - [bash, {command: "git bisect start HEAD v3.2.0 && git bisect run pytest -q tests/test_login.py | tail -12; git bisect reset"}, "7c41e9ab02d5f3386c1a90be47d2f8a5c6e013bd is the first bad commit\ncommit 7c41e9ab02d5f3386c1a90be47d2f8a5c6e013bd\nAuthor: dev_42 <dev_42@example.com>\nDate:   Tue Mar 11 15:22:08 2025 +0100\n\n    Set SameSite=Strict on session cookie\n\n app/session.py | 4 ++--\n 1 file changed, 2 insertions(+), 2 deletions(-)\nbisect found first bad commit\nSwitched to branch 'main'"]
  answer: |-
    The first bad commit is `7c41e9a`, "Set SameSite=Strict on session cookie", made by `dev_42` on March 11, 2025. It only touches `app/session.py`.

    If the test goes through a cross-site redirect, a strict cookie wouldn't be sent on the way back, which would explain the failure. I've reset the bisect, and you're back on `main`.
  wrong: ["March 11, 2025", "March 15, 2025"]

- ask: Did my parser change make things faster?
  calls:
    - [bash, {command: "benchstat old.txt new.txt"}, "              │   old.txt   │              new.txt               │\n              │   sec/op    │   sec/op     vs base               │\nParseSmall-8    4.210µ ± 2%   4.187µ ± 1%        ~ (p=0.393 n=10)\nParseLarge-8    1.840m ± 1%   1.120m ± 2%  -39.13% (p=0.000 n=10)\n\n              │  allocs/op  │  allocs/op   vs base               │\nParseSmall-8     12.00 ± 0%    12.00 ± 0%        ~ (p=1.000 n=10)\nParseLarge-8    8.400k ± 0%   2.100k ± 0%  -75.00% (p=0.000 n=10)"]
  answer: |-
    Yes, on large inputs. `ParseLarge` dropped from 1.84 ms to 1.12 ms per op (**39% less time**, about a 1.6× speedup), and its allocations fell from 8,400 to 2,100.

    `ParseSmall` is unchanged at around 4.2 µs; the difference there is noise (p = 0.39).

- ask: What's our coverage, and where is it weakest?
  calls:
    - [bash, {command: "coverage report"}, "Name                Stmts   Miss  Cover\n---------------------------------------\napp/api.py            320     22    93%\napp/billing.py        210     88    58%\napp/models.py         150      3    98%\napp/webhooks.py       120     67    44%\n---------------------------------------\nTOTAL                 800    180    78%"]
  answer: |-
    Overall coverage is **78%** (620 of 800 statements). The weak spots are:

    - `app/webhooks.py`: 44%, with 67 statements missed
    - `app/billing.py`: 58%, with 88 missed

    Together they hold 155 of the 180 uncovered statements. Covering just 20 more would get you to 80%.
  wrong: ["`app/webhooks.py`: 44%", "`app/webhooks.py`: 54%"]

- ask: cargo build fails, can you sort it out?
  calls:
    - [bash, {command: "cargo build"}, "error[E0382]: borrow of moved value: `config`\n  --> src/main.rs:31:32\n   |\n28 |     let server = Server::new(config);\n   |                              ------ value moved here\n31 |     info!(\"listening on {}\", config.addr);\n   |                              ^^^^^^^^^^^ value borrowed here after move\nerror: could not compile `relay` (bin \"relay\") due to 1 previous error"]
    - [edit_file, {path: src/main.rs, old: "Server::new(config)", new: "Server::new(config.clone())"}, "ok"]
    - [bash, {command: "cargo build"}, "   Compiling relay v0.6.2 (/src/relay)\n    Finished `dev` profile [unoptimized + debuginfo] target(s) in 3.84s"]
  answer: |-
    It builds now. `config` was moved into `Server::new` on line 28 of `src/main.rs` and then read again by the log call on line 31 (E0382). I changed the call to pass `config.clone()`, which is cheap for a one-off at startup.

- ask: Clean up the lint errors.
  calls:
    - [bash, {command: "ruff check . --fix --output-format concise"}, "etl/load.py:77:5: E722 Do not use bare `except`\netl/load.py:140:9: F841 Local variable `rows` is assigned to but never used\netl/cli.py:18:25: B006 Do not use mutable data structures for argument defaults\nFound 41 errors (38 fixed, 3 remaining)."]
  answer: |-
    Ruff auto-fixed 38 of the 41 errors. I left the other three, since fixing them could change behavior:

    | Location | Rule | Problem |
    |---|---|---|
    | `etl/load.py:77` | E722 | Bare `except` |
    | `etl/load.py:140` | F841 | `rows` is never used |
    | `etl/cli.py:18` | B006 | Mutable default argument |

    The unused `rows` deserves a look, as it may be a result that was meant to be returned.

- ask: Where do we set the request timeout and what is it?
  calls:
    - [grep, {pattern: "TIMEOUT", path: "."}, "src/http/client.js:6:const TIMEOUT_MS = Number(process.env.HTTP_TIMEOUT_MS ?? 15000);\nsrc/http/client.js:21:  timeout: TIMEOUT_MS,\ndeploy/prod.env:9:HTTP_TIMEOUT_MS=45000"]
  answer: |-
    It's set in `src/http/client.js` (line 6) and defaults to **15 seconds**. The `HTTP_TIMEOUT_MS` environment variable overrides it, and `deploy/prod.env` raises it to **45 seconds** in production.
  wrong: ["**15 seconds**", "**30 seconds**"]

- ask: Commit this and push it.
  calls:
    - [bash, {command: "git commit -am 'Retry uploads on 503' && git push -u origin HEAD"}, "[fix/upload-retry b83f1d2] Retry uploads on 503\n 3 files changed, 58 insertions(+), 11 deletions(-)\nremote: Create a pull request for 'fix/upload-retry' on GitHub by visiting:\nremote:      https://github.com/acme/media/pull/new/fix/upload-retry\nTo github.com:acme/media.git\n * [new branch]      HEAD -> fix/upload-retry"]
  answer: |-
    Committed as `b83f1d2` ("Retry uploads on 503", 3 files, +58/−11) and pushed to `origin/fix/upload-retry`.

    You can [open a pull request here](https://github.com/acme/media/pull/new/fix/upload-retry).
  wrong: ["b83f1d2", "b38f1d2"]

- ask: Why does the worker pod keep restarting?
  calls:
    - [bash, {command: "kubectl describe pod -n jobs worker-6d9f7c5b8-x2lqp"}, "Name: worker-6d9f7c5b8-x2lqp\nState: Waiting\n  Reason: CrashLoopBackOff\nLast State: Terminated\n  Reason: OOMKilled\n  Exit Code: 137\n  Started: Mon, 09 Jun 2025 08:14:02 +0000\n  Finished: Mon, 09 Jun 2025 08:14:49 +0000\nRestart Count: 23\nLimits:\n  memory: 512Mi\nRequests:\n  memory: 256Mi"]
    - [bash, {command: "kubectl logs -n jobs worker-6d9f7c5b8-x2lqp --previous --tail=2"}, "08:14:05 INFO picked up job export-88213\n08:14:06 INFO loading 2400000 rows into dataframe"]
  answer: |-
    **It's running out of memory.** The container was `OOMKilled` (exit code 137) against its 512Mi limit and has restarted 23 times. The last run survived only 47 seconds.

    Just before dying, it picked up `export-88213` and began loading 2.4 million rows into a dataframe. Raising the limit to, say, 2Gi may unblock it, but the lasting fix is to stream the export in chunks.

- ask: Is this terraform plan safe to apply?
  calls:
    - [bash, {command: "terraform plan -no-color | grep -E '#|Plan:'"}, "  # aws_cloudwatch_metric_alarm.db_cpu will be created\n  # aws_db_instance.main must be replaced\n      ~ storage_encrypted = false -> true # forces replacement\n  # aws_security_group.db will be updated in-place\nPlan: 2 to add, 1 to change, 1 to destroy."]
  answer: |-
    **No, not as it stands.** Switching `storage_encrypted` to `true` forces a replacement of `aws_db_instance.main`, so Terraform would destroy the database and create a new one.

    The plan is 2 to add, 1 to change and 1 to destroy. Apart from the database, it creates a CPU alarm and updates the security group in place.

    To encrypt an existing RDS instance, take a snapshot, copy it with encryption enabled, and restore from the copy.

- ask: Which dependencies are out of date?
  calls:
    - [bash, {command: "pip list --outdated"}, "Package    Version Latest Type\n---------- ------- ------ -----\ncelery     5.3.6   5.5.2  wheel\nDjango     4.2.16  5.2.1  wheel\nredis      5.0.4   6.1.0  wheel\nrequests   2.31.0  2.32.3 wheel"]
  answer: |-
    Four packages are behind:

    | Package | Installed | Latest | Jump |
    |---|---|---|---|
    | Django | 4.2.16 | 5.2.1 | major |
    | redis | 5.0.4 | 6.1.0 | major |
    | celery | 5.3.6 | 5.5.2 | minor |
    | requests | 2.31.0 | 2.32.3 | minor |

    I'd take the two minor bumps first and give Django its own PR. Note that Django 5 needs Python 3.10 or newer.
  wrong: ["| 5.3.6 | 5.5.2 |", "| 5.3.6 | 5.4.2 |"]

- ask: Rename getUser to fetchUser everywhere.
  calls:
    - [bash, {command: "rg -cw getUser"}, "src/api/users.ts:1\nsrc/pages/Profile.tsx:3\nsrc/hooks/useAuth.ts:2\ntest/users.test.ts:6"]
    - [bash, {command: "rg -lw getUser | xargs sed -i 's/\\bgetUser\\b/fetchUser/g' && npx tsc --noEmit; echo exit=$?"}, "exit=0"]
  answer: Renamed `getUser` to `fetchUser` on 12 lines across 4 files, half of them in `test/users.test.ts`. The type check passes. I matched whole words only, so any longer names such as `getUserById` would be untouched.

- ask: Is test_reconnect flaky? Run it a bunch of times.
  calls:
    - [bash, {command: "pytest tests/test_ws.py::test_reconnect --count 200 -q --tb=line | sort | uniq -c | sort -rn | head -2"}, "     14 tests/test_ws.py:63: TimeoutError: no reconnect within 0.5s\n      1 14 failed, 186 passed in 96.31s (0:01:36)"]
  answer: |-
    Yes. It failed **14 of 200 runs (7%)**, always with the same `TimeoutError` at `tests/test_ws.py:63`, where it allows only 500 ms for the reconnect.

    I'd wait on the reconnect event with a more generous deadline rather than rely on that tight window.

- ask: Have all the migrations been applied on staging?
  calls:
    - [bash, {command: "python manage.py showmigrations orders --settings=config.staging"}, "orders\n [X] 0001_initial\n [X] 0002_order_currency\n [X] 0003_refund\n [ ] 0004_add_shipping_index\n [ ] 0005_backfill_region"]
  answer: |-
    No. For the `orders` app, staging is at `0003_refund`, with two migrations still pending:

    - `0004_add_shipping_index`
    - `0005_backfill_region`

    Run `python manage.py migrate orders --settings=config.staging` to apply them.
  wrong: ["two migrations still pending", "three migrations still pending"]

- ask: Explain what the retry decorator does.
  calls:
    - [read_file, {path: lib/retry.py}, "def retry(attempts=5, base=0.5, cap=30):\n    def deco(fn):\n        @wraps(fn)\n        def inner(*a, **kw):\n            for n in range(attempts):\n                try:\n                    return fn(*a, **kw)\n                except (ConnectionError, TimeoutError):\n                    if n == attempts - 1:\n                        raise\n                    time.sleep(min(cap, base * 2 ** n))\n        return inner\n    return deco"]
  answer: |-
    It calls the wrapped function up to 5 times, retrying only on `ConnectionError` or `TimeoutError`. Any other exception propagates immediately.

    The wait doubles each time: 0.5 s, 1 s, 2 s, then 4 s, for 7.5 s in total. If the last attempt fails, the error is re-raised. With the defaults, the 30-second cap is never reached.

    There's no jitter, so clients that fail together will also retry together.

- ask: Build the frontend and check whether the lazy loading helped. Main chunk was 912 kB before.
  calls:
    - [bash, {command: "npm run build"}, "vite v5.4.11 building for production...\n✓ 1873 modules transformed.\ndist/index.html                   0.61 kB │ gzip:   0.37 kB\ndist/assets/index-Bq3xT1.css     41.20 kB │ gzip:   8.02 kB\ndist/assets/Charts-D8kLm2.js    402.77 kB │ gzip: 118.45 kB\ndist/assets/index-C7vPz9.js     511.34 kB │ gzip: 163.90 kB\n(!) Some chunks are larger than 500 kB after minification.\n✓ built in 8.92s"]
  answer: |-
    It helped: the main chunk went from 912 kB to **511 kB** (164 kB gzipped), about 44% smaller. The charts now sit in their own 403 kB chunk.

    Vite still warns because the main chunk is just over its 500 kB threshold, but the build succeeds.
  wrong: ["about 44% smaller", "about 56% smaller"]

- ask: Something's already using port 3000. What is it?
  calls:
    - [bash, {command: "lsof -nP -iTCP:3000 -sTCP:LISTEN"}, "COMMAND   PID USER   FD   TYPE DEVICE SIZE/OFF NODE NAME\nnode    48213  dev   23u  IPv6 0x91ab      0t0  TCP *:3000 (LISTEN)"]
    - [bash, {command: "ps -o etime,command -p 48213"}, "    ELAPSED COMMAND\n02-03:41:10 node /Users/dev/blog/node_modules/.bin/next dev"]
  answer: It's a Next.js dev server from `/Users/dev/blog` (PID 48213), which has been running for a little over two days. Stop it with `kill 48213`, or start your app on another port with `PORT=3001`.

- ask: Why is the orders query slow?
  calls:
    - [bash, {command: "psql -c 'EXPLAIN ANALYZE SELECT * FROM orders WHERE customer_id = 5512 ORDER BY created_at DESC LIMIT 20'"}, "Limit  (cost=98211.40..98211.45 rows=20 width=148) (actual time=1843.102..1843.109 rows=20 loops=1)\n  ->  Sort  (actual time=1843.100..1843.104 rows=20 loops=1)\n        Sort Key: created_at DESC\n        ->  Seq Scan on orders  (actual time=0.412..1842.770 rows=137 loops=1)\n              Filter: (customer_id = 5512)\n              Rows Removed by Filter: 3184920\nPlanning Time: 0.141 ms\nExecution Time: 1843.166 ms"]
  answer: |-
    Postgres is scanning the whole table: it reads about 3.2 million rows to find the 137 belonging to this customer, which takes 1.8 seconds.

    A composite index would cover both the filter and the sort:

    ```sql
    CREATE INDEX CONCURRENTLY idx_orders_customer_created
        ON orders (customer_id, created_at DESC);
    ```

    I haven't created it. With it in place, I'd expect the query to take a few milliseconds.

- ask: Run the Java tests after my refactor.
  calls:
    - [bash, {command: "mvn -B verify | tail -14"}, "[ERROR] Failures:\n[ERROR]   LedgerServiceTest.closesPeriod:212 expected: <CLOSED> but was: <PENDING>\n[ERROR] Tests run: 96, Failures: 1, Errors: 0, Skipped: 0\n[INFO] Reactor Summary for ledger 4.1.0-SNAPSHOT:\n[INFO] ledger-core ........ SUCCESS [ 18.204 s]\n[INFO] ledger-service ..... FAILURE [ 41.877 s]\n[INFO] ledger-web ......... SKIPPED\n[INFO] BUILD FAILURE\n[INFO] Total time:  01:01 min"]
  answer: |-
    The build fails in `ledger-service`, where 95 of 96 tests pass. The one failure is `LedgerServiceTest.closesPeriod` (line 212): it expects `CLOSED` but gets `PENDING`.

    `ledger-core` built successfully, and `ledger-web` was skipped.
  wrong: ["`ledger-web` was skipped", "`ledger-web` passed"]

- ask: Add a --dry-run flag to the cleanup script.
  calls:
    - [read_file, {path: scripts/cleanup.py}, "p = argparse.ArgumentParser()\np.add_argument('--days', type=int, default=30)\nargs = p.parse_args()\nfor f in stale_files(args.days):\n    f.unlink()"]
    - [apply_patch, {path: scripts/cleanup.py, patch: "+p.add_argument('--dry-run', action='store_true')\n-    f.unlink()\n+    if args.dry_run:\n+        print(f'would delete {f}')\n+    else:\n+        f.unlink()"}, "Success. Updated the following files:\nM scripts/cleanup.py"]
    - [bash, {command: "python scripts/cleanup.py --dry-run"}, "would delete var/cache/report-0412.tmp\nwould delete var/cache/report-0419.tmp\nwould delete var/cache/thumbs.idx"]
  answer: |-
    Added `--dry-run` to `scripts/cleanup.py`. It prints what would be removed without deleting anything:

    ```bash
    python scripts/cleanup.py --dry-run --days 60
    ```

    I tried it with the default 30-day cutoff, and it listed three files under `var/cache/`. Without the flag, the script behaves as before.

- ask: How many 5xx responses are in today's access log?
  calls:
    - [bash, {command: "awk '{print $9}' access.log | sort | uniq -c | sort -rn"}, "  91204 200\n   5310 304\n   2871 404\n    412 502\n    168 500\n     35 504"]
  answer: |-
    There are **615** 5xx responses out of 100,000 requests, or about 0.6%:

    - 502 Bad Gateway: 412
    - 500 Internal Server Error: 168
    - 504 Gateway Timeout: 35

    Two thirds are 502s, so I'd start by checking whether the upstream was restarting.
  wrong: ["**615**", "**580**"]

- ask: Rebase my branch on main.
  calls:
    - [bash, {command: "git fetch && git rebase origin/main"}, "Auto-merging src/routes.ts\nCONFLICT (content): Merge conflict in src/routes.ts\nerror: could not apply 19ad6f0... Add team settings route"]
    - [bash, {command: "git diff"}, "++<<<<<<< HEAD\n +  { path: '/billing', element: <Billing /> },\n++=======\n+   { path: '/team', element: <TeamSettings /> },\n++>>>>>>> 19ad6f0 (Add team settings route)"]
    - [bash, {command: "sed -i '/^[<=>]\\{7\\}/d' src/routes.ts && git add -u && GIT_EDITOR=true git rebase --continue"}, "Successfully rebased and updated refs/heads/feat/team-settings."]
  answer: |-
    `feat/team-settings` is rebased on `origin/main`. There was one conflict, in `src/routes.ts`: main added `/billing` where you added `/team`, so I kept both routes.

    I haven't pushed. You'll need `git push --force-with-lease`, since the history changed.

- ask: Deploy the function to staging.
  calls:
    - [bash, {command: "npx serverless deploy --stage staging"}, "Deploying thumbnailer to stage staging (eu-west-1)\n✖ Error: The security token included in the request is expired\nExit code: 1"]
  answer: The deploy didn't go through, because your AWS session token has expired. Refresh it (for example with `aws sso login`) and I'll retry deploying `thumbnailer` to staging in `eu-west-1`.

- ask: What's eating the disk on this box?
  calls:
    - [bash, {command: "df -h /; du -sh /var/lib/docker /var/log /home"}, "Filesystem      Size  Used Avail Use% Mounted on\n/dev/nvme0n1p1  200G  186G   14G  93% /\n121G\t/var/lib/docker\n38G\t/var/log\n17G\t/home"]
    - [bash, {command: "docker system df"}, "TYPE          TOTAL ACTIVE SIZE    RECLAIMABLE\nImages        84    6      71.3GB  62.9GB (88%)\nContainers    6     6      1.1GB   0B (0%)\nLocal Volumes 4     4      18.2GB  0B (0%)\nBuild Cache   390   0      33.4GB  33.4GB"]
  answer: |-
    Mostly Docker. The disk is 93% full with 14 GB free, and `/var/lib/docker` takes 121 GB, followed by `/var/log` (38 GB) and `/home` (17 GB).

    About **96 GB** is reclaimable: 62.9 GB of unused images and 33.4 GB of build cache. `docker system prune -a` would clear both and leave your volumes alone. I haven't deleted anything.

- ask: Profile the import job and tell me where the time goes.
  calls:
    - [bash, {command: "python -m cProfile -s cumtime import_job.py | head -9"}, "         18420331 function calls in 64.210 seconds\n\n   ncalls  tottime  percall  cumtime  percall filename:lineno(function)\n        1    0.310    0.310   64.210   64.210 import_job.py:12(main)\n    50000    0.902    0.000   47.880    0.001 db.py:44(insert_row)\n    50000    1.120    0.000   11.350    0.000 validate.py:9(check_row)\n        1    3.870    3.870    4.420    4.420 reader.py:20(load_csv)"]
  answer: |-
    About three quarters of the 64-second run goes to database inserts.

    | Function | Time | Share |
    |---|---|---|
    | `insert_row` | 47.9 s | 75% |
    | `check_row` | 11.4 s | 18% |
    | `load_csv` | 4.4 s | 7% |

    `insert_row` (`db.py:44`) is called 50,000 times. Batching with `executemany`, perhaps 1,000 rows at a time, is the obvious first step.
  wrong: ["`db.py:44`", "`db.py:12`"]

- ask: Turn on strict mode in TypeScript and see how bad it is.
  calls:
    - [bash, {command: "npx tsc --noEmit --strict | grep -o 'TS[0-9]*' | sort | uniq -c | sort -rn"}, "     73 TS7006\n     41 TS18048\n     12 TS2564\n      4 TS2345"]
  answer: |-
    It's manageable: **130 errors** of four kinds.

    - 73 × TS7006: parameter implicitly has an `any` type
    - 41 × TS18048: value is possibly `undefined`
    - 12 × TS2564: class property has no initializer
    - 4 × TS2345: argument type mismatch

    More than half are missing annotations, so enabling `noImplicitAny` first would be a good start. I passed `--strict` on the command line, so `tsconfig.json` is unchanged.

- ask: When does the nightly workflow run, and on which Python versions?
  calls:
    - [read_file, {path: .github/workflows/nightly.yml}, "name: nightly\non:\n  schedule:\n    - cron: '30 2 * * 1-5'\njobs:\n  test:\n    timeout-minutes: 90\n    strategy:\n      matrix:\n        os: [ubuntu-latest, windows-latest]\n        python: ['3.10', '3.11', '3.12']"]
  answer: It runs at **02:30 UTC, Monday to Friday**, on Python 3.10, 3.11 and 3.12. Each version runs on both Ubuntu and Windows, making 6 jobs with a 90-minute timeout each.

- ask: How did the training run go?
  calls:
    - [bash, {command: "tail -5 runs/exp14/train.log"}, "epoch 7 train_loss=0.3120 val_loss=0.4015 val_acc=0.8712\nepoch 8 train_loss=0.2744 val_loss=0.3892 val_acc=0.8794\nepoch 9 train_loss=0.2391 val_loss=0.3978 val_acc=0.8761\nepoch 10 train_loss=0.2050 val_loss=0.4187 val_acc=0.8730\nEarly stopping. Best checkpoint: runs/exp14/epoch8.pt (elapsed 8112s)"]
  answer: |-
    It stopped early after epoch 10, about 2 h 15 min in. The best checkpoint is `runs/exp14/epoch8.pt`, with **87.9% validation accuracy** and a validation loss of 0.389.

    After that, validation loss rose to 0.419 while training loss kept falling, which points to overfitting.
  wrong: ["validation loss rose to", "validation loss fell to"]

- ask: Check the cache package for data races.
  calls:
    - [bash, {command: "go test -race ./internal/cache/"}, "WARNING: DATA RACE\nWrite at 0x00c0001a4018 by goroutine 12:\n  cache.(*LRU).Get()\n      internal/cache/lru.go:58 +0x104\nPrevious write at 0x00c0001a4018 by goroutine 11:\n  cache.(*LRU).Get()\n      internal/cache/lru.go:58 +0x104\n--- FAIL: TestConcurrentGet (0.03s)\nFAIL"]
    - [bash, {command: "sed -n 55,58p internal/cache/lru.go"}, "func (c *LRU) Get(k string) (any, bool) {\n\tc.mu.RLock()\n\tdefer c.mu.RUnlock()\n\tc.hits++"]
  answer: |-
    The race detector found one, in `TestConcurrentGet`. `LRU.Get` increments `c.hits` at `internal/cache/lru.go:58` while holding only a read lock, so two goroutines can write to it at once.

    The smallest fix is to make `hits` an `atomic.Int64` and call `c.hits.Add(1)`.

- ask: Draft release notes since the last tag.
  calls:
    - [bash, {command: "git describe --tags --abbrev=0; git log --oneline v1.14.2..HEAD"}, "v1.14.2\ne1f09c3 feat: export reports as XLSX (#731)\n4ab77d0 fix: handle empty CSV uploads (#728)\n92c3e15 fix: wrong timezone in weekly digest (#724)\n0d5b6a8 chore: bump eslint to 9.17 (#722)"]
  answer: |-
    There are four commits since v1.14.2. One adds a feature, so I'd call this release v1.15.0:

    ### Added
    - Export reports as XLSX (#731)

    ### Fixed
    - Empty CSV uploads are now handled (#728)
    - The weekly digest uses the correct timezone (#724)

    I left out the ESLint bump, as users won't notice it.
  wrong: ["(#728)", "(#729)"]

- ask: Do we still use moment anywhere?
  calls:
    - [bash, {command: "rg -n moment src test; echo rc=$?; grep -n moment package.json"}, "rc=1\n27:    \"moment\": \"^2.29.4\","]
  answer: No, there are no references to it in `src` or `test`. It's still listed in `package.json` (line 27, `^2.29.4`), so you can drop it with `npm uninstall moment`.

# Web and document search agents

- ask: When does Python 3.9 reach end of life?
  calls:
    - [web_search, {query: "Python 3.9 end of life"}, '[{"title":"Status of Python versions","url":"https://devguide.python.org/versions/","snippet":"3.9 | PEP 596 | security | first release 2020-10-05 | end of life 2025-10. 3.12 | PEP 693 | security | first release 2023-10-02 | end of life 2028-10."}]']
  answer: Python 3.9's end of life is **October 2025**, five years after its first release ([Python Developer's Guide](https://devguide.python.org/versions/)). If you're planning an upgrade, 3.12 gets security fixes until October 2028.
  wrong: ["**October 2025**", "**October 2026**"]

- ask: How much parental leave do I get?
  calls:
    - [search_docs, {query: "parental leave entitlement"}, "[1] Employee Handbook §6.3 (score 0.91): Birthing parents receive 18 weeks of leave at full pay. Non-birthing parents, including adoptive parents, receive 10 weeks at full pay. Employees are eligible after six months of continuous service.\n[2] Leave FAQ (score 0.78): Leave may be split into at most three blocks and must be used within 12 months of the birth or placement. Give your manager 30 days' notice."]
  answer: |-
    You get **18 weeks** at full pay as a birthing parent, or **10 weeks** as a non-birthing or adoptive parent, once you have 6 months of continuous service [1].

    You can split it into up to 3 blocks, and it must be used within a year of the birth or placement. Give your manager 30 days' notice [2].
  wrong: ["**10 weeks**", "**12 weeks**"]

- ask: How tall is Kilimanjaro compared to Mont Blanc?
  calls:
    - [web_search, {query: "Kilimanjaro elevation"}, "Mount Kilimanjaro - Wikipedia: a dormant volcano in Tanzania. It is the highest mountain in Africa, at 5,895 m (19,341 ft) above sea level."]
    - [web_search, {query: "Mont Blanc elevation"}, "Mont Blanc - Wikipedia: the highest mountain in the Alps, rising 4,805.59 m (15,766 ft) above sea level, on the Franco-Italian border."]
  answer: Kilimanjaro stands at 5,895 m (19,341 ft) and Mont Blanc at about 4,806 m (15,766 ft), so Kilimanjaro is roughly **1,090 m taller**. Mont Blanc's exact height shifts a little from year to year with its summit ice cap.

- ask: Summarize Norvale's latest quarter.
  calls:
    - [web_search, {query: "Norvale Systems quarterly results"}, '[{"title":"Norvale Reports Second Quarter 2025 Results","url":"https://ir.norvale.example/q2-2025","date":"2025-08-06"}]']
    - [fetch, {url: "https://ir.norvale.example/q2-2025"}, "Norvale Reports Second Quarter 2025 Results\n(in thousands) | Q2 2025 | Q2 2024\nRevenue | $1,284,300 | $1,088,400\nSubscription revenue | $976,100 | $781,900\nNet income | $92,700 | $118,500\nNet income reflects a restructuring charge of $41.0 million. The company now expects full-year revenue of $5.20 billion to $5.26 billion, up from $5.10 billion to $5.18 billion."]
  answer: |-
    Norvale grew strongly in Q2 2025 (reported August 6), but profit dipped.

    - **Revenue:** $1.28B, up 18% year over year
    - **Subscriptions:** $976M, up 25% and now 76% of revenue
    - **Net income:** $92.7M, down 22%, after a $41M restructuring charge
    - **Outlook:** full-year revenue guidance raised to $5.20–5.26B

    Source: [Norvale investor relations](https://ir.norvale.example/q2-2025)
  wrong: ["down 22%", "up 22%"]

- ask: What's the notice period to get out of the Brightline hosting contract?
  calls:
    - [file_search, {query: "Brightline termination notice renewal"}, '{"results":[{"file":"Brightline_MSA.pdf","page":11,"text":"12.1 The Initial Term ends on 31 March 2026 and renews for successive twelve (12) month periods unless either party gives written notice at least ninety (90) days before the end of the term."},{"file":"Brightline_MSA.pdf","page":12,"text":"12.4 Customer may terminate for convenience on payment of fifty percent (50%) of the fees remaining in the term."}]}']
  answer: |-
    You need to give **90 days' written notice** before the term ends on March 31, 2026, which means by December 31, 2025. Otherwise it renews for another 12 months (§12.1, p. 11).

    You can also leave early, but you'd owe 50% of the remaining fees (§12.4).

- ask: What are the limits for AWS Lambda?
  calls:
    - [fetch, {url: "https://docs.aws.amazon.com/lambda/latest/dg/gettingstarted-limits.html"}, "Lambda quotas\nConcurrent executions: 1,000 (can be increased)\nFunction memory allocation: 128 MB to 10,240 MB, in 1-MB increments\nFunction timeout: 900 seconds\nInvocation payload: 6 MB each for request and response (synchronous)\nDeployment package: 50 MB (zipped), 250 MB (unzipped, including layers)\nContainer image code package size: 10 GB"]
  answer: |-
    The main Lambda quotas are:

    | Limit | Value |
    |---|---|
    | Timeout | 15 minutes |
    | Memory | 128 MB to 10 GB |
    | Synchronous payload | 6 MB each way |
    | Zip package | 50 MB zipped, 250 MB unzipped |
    | Container image | 10 GB |
    | Concurrency | 1,000 by default, can be raised |

    For longer jobs, look at Step Functions or Fargate.

- ask: Do I need an umbrella in Lisbon this weekend?
  calls:
    - [web_search, {query: "Lisbon weather forecast this weekend"}, "Lisbon forecast. Sat 18 Oct: sunny intervals, high 24°C, low 16°C, chance of rain 10%. Sun 19 Oct: showers from midday, high 20°C, low 15°C, chance of rain 80%, 9 mm, wind SW 30 km/h."]
  answer: On Sunday, yes. There's an 80% chance of rain, with showers from midday and a high of 20°C (68°F). Saturday looks dry and warmer, at 24°C (75°F) with only a 10% chance of rain, so save your outdoor plans for then.

- ask: What did the original Transformer paper report on translation?
  calls:
    - [fetch, {url: "https://arxiv.org/abs/1706.03762"}, "Attention Is All You Need. Submitted on 12 Jun 2017. Our model achieves 28.4 BLEU on the WMT 2014 English-to-German translation task, improving over the existing best results, including ensembles by over 2 BLEU. On the WMT 2014 English-to-French translation task, our model establishes a new single-model state-of-the-art BLEU score of 41.8 after training for 3.5 days on eight GPUs."]
  answer: |-
    *Attention Is All You Need* (2017, arXiv:1706.03762) reported two results on WMT 2014:

    - **English→German:** 28.4 BLEU, more than 2 points above the previous best, ensembles included
    - **English→French:** 41.8 BLEU, a single-model record, after 3.5 days of training on 8 GPUs
  wrong: ["28.4 BLEU", "27.3 BLEU"]

- ask: Compare Notely and Pagewise pricing for a team of 15.
  calls:
    - [fetch, {url: "https://notely.example/pricing"}, "Free: up to 3 members. Team: $8 per user/month billed annually, $10 billed monthly. Business: $15 per user/month billed annually, adds SAML SSO."]
    - [fetch, {url: "https://pagewise.example/pricing"}, "Pagewise Pro: $149/month flat for up to 25 users. SSO included. 14-day free trial."]
  answer: |-
    For 15 people:

    | Plan | Per month | Per year | SSO |
    |---|---|---|---|
    | Notely Team (annual) | $120 | $1,440 | No |
    | Pagewise Pro | $149 | $1,788 | Yes |
    | Notely Business (annual) | $225 | $2,700 | Yes |

    **Notely Team is cheapest** if you can do without SSO. If you need it, Pagewise saves $912 a year over Notely Business and has room for up to 25 users.

- ask: Can I expense a $95 dinner on my Chicago trip?
  calls:
    - [search_kb, {query: "meal limits travel expenses"}, '{"hits":[{"title":"Travel & Expense Policy v4","text":"Meals are reimbursed up to $75 per day domestically and $100 per day internationally. Itemized receipts are required above $25. Client meals are exempt from the daily cap but need director approval. Submit expenses within 45 days."}]}']
  answer: |-
    Only in part, assuming Chicago is a domestic trip for you. The cap is **$75 per day** for all meals, so you'd be at least $20 over. If it was a client dinner, the cap doesn't apply, but you'll need director approval.

    Either way, keep the itemized receipt and submit it within 45 days.
  wrong: ["within 45 days", "within 30 days"]

- ask: Which xz versions had the backdoor?
  calls:
    - [web_search, {query: "xz backdoor affected versions CVE"}, '[{"title":"NVD - CVE-2024-3094","url":"https://nvd.nist.gov/vuln/detail/CVE-2024-3094","snippet":"Malicious code was discovered in the upstream tarballs of xz, starting with version 5.6.0. Base Score: 10.0 CRITICAL. Published 03/29/2024."},{"title":"CISA alert","snippet":"Malicious code is embedded in XZ Utils versions 5.6.0 and 5.6.1. CISA recommends downgrading to an uncompromised version such as XZ Utils 5.4.6 Stable."}]']
  answer: XZ Utils **5.6.0 and 5.6.1**. The backdoor is tracked as [CVE-2024-3094](https://nvd.nist.gov/vuln/detail/CVE-2024-3094), published on March 29, 2024 with the maximum CVSS score of 10.0. CISA advised downgrading to a clean release such as 5.4.6.
  wrong: ["such as 5.4.6", "such as 5.4.2"]

- ask: Is the maritime museum open on Monday, and what would two adults and a 10-year-old pay?
  calls:
    - [fetch, {url: "https://maritime-museum.example/visit"}, "Opening hours: Tuesday–Sunday 10:00–17:30 (last entry 16:45). Closed Mondays. Tickets: Adults €16.50; Children 6–17 €7; under 6 free. Family ticket (2 adults + up to 3 children) €38."]
  answer: |-
    No, it's closed on Mondays. It opens Tuesday to Sunday from 10 am to 5:30 pm, with last entry at 4:45 pm.

    Get the **€38 family ticket**. Separate tickets would come to €40 (2 × €16.50 + €7).

- ask: What caused the February checkout outage?
  calls:
    - [confluence_search, {query: "checkout outage February postmortem"}, '[{"id":"884120","title":"Postmortem: INC-2291 checkout outage"}]']
    - [confluence_get_page, {id: "884120"}, "INC-2291, 2025-02-13. Impact: checkout unavailable 14:07–15:41 UTC; 11,830 orders failed. Root cause: the mTLS certificate between checkout and the payment gateway expired. The renewal job had been failing silently since a service account was removed on 2025-01-20. Action items: alert on certificates expiring within 21 days (done); alert on renewal job failure (done); move to cert-manager (in progress)."]
  answer: |-
    An **expired mTLS certificate** between checkout and the payment gateway. The renewal job had been failing silently since January 20, when a service account was removed.

    Checkout was down for 94 minutes on February 13 (14:07–15:41 UTC), and about 11,800 orders failed. Two of the three follow-ups in the INC-2291 postmortem are done; the move to cert-manager is still in progress.
  wrong: ["94 minutes", "84 minutes"]

- ask: What's the 401(k) contribution limit for 2025? I'm 52.
  calls:
    - [web_search, {query: "IRS 401k limit 2025 catch-up"}, "irs.gov: 401(k) limit increases to $23,500 for 2025, up from $23,000 for 2024. The catch-up contribution limit for employees aged 50 and over remains $7,500. A higher catch-up limit of $11,250 applies for employees aged 60, 61, 62 and 63."]
  answer: You can contribute up to **$31,000** in 2025. That's the standard $23,500 limit plus the $7,500 catch-up for people 50 and over, according to the IRS. Employer matching doesn't count toward this limit.

- ask: My dishwasher shows E24. What do I do?
  calls:
    - [search_manual, {query: "E24"}, "p. 47, Troubleshooting: E24 - Appliance does not drain. Causes: drain hose kinked or blocked; siphon connection still sealed; pump cover loose. Remedy: lay hose without kinks, check siphon, lock pump cover (see p. 42).\np. 42: Disconnect from the mains. Remove filters, scoop out water, lift the pump cover with a spoon, check the impeller for foreign objects. Refit until it clicks. Warning: glass fragments may cause injury."]
  answer: |-
    E24 means the dishwasher isn't draining (manual, p. 47). Try this:

    1. Unplug it.
    2. Check the drain hose for kinks or blockages, and make sure the siphon connection isn't sealed.
    3. Remove the filters and scoop out the water.
    4. Lift the pump cover with a spoon and clear the impeller, watching out for broken glass.
    5. Refit the cover until it clicks.

    Page 42 covers the pump steps.

- ask: Does our API support webhooks for deleted comments?
  calls:
    - [search_docs, {query: "webhook comment deleted"}, '{"results":[{"path":"webhooks/events.md","text":"Supported events: post.created, post.updated, post.deleted, comment.created, comment.updated."}]}']
    - [search_docs, {query: "comment.deleted"}, '{"results":[]}']
  answer: Not according to the docs. `webhooks/events.md` lists five events, and the only ones for comments are `comment.created` and `comment.updated`. A search for `comment.deleted` found nothing, so you may need to poll to detect deletions.

- ask: When did the James Webb telescope launch and how big is its mirror?
  calls:
    - [wikipedia, {title: "James Webb Space Telescope"}, "The Webb was launched on 25 December 2021 on an Ariane 5 rocket from Kourou, French Guiana. In January 2022 it arrived near the Sun–Earth L2 Lagrange point, about 1.5 million kilometers from Earth. Its primary mirror consists of 18 hexagonal segments of gold-plated beryllium, which together create a 6.5-meter-diameter mirror, compared with Hubble's 2.4 m."]
  answer: Webb launched on **December 25, 2021**, on an Ariane 5 from French Guiana. Its primary mirror is **6.5 m** (about 21 ft) across and made of 18 hexagonal segments, roughly 2.7 times the diameter of Hubble's.

- ask: What does the trial in this PDF say about effectiveness and side effects?
  calls:
    - [read_pdf, {file: trial.pdf, pages: "1-2"}, "Methods: We randomly assigned 2,416 adults with hypertension to the study drug (n=1,209) or placebo (n=1,207) for 24 weeks. Results: Systolic pressure fell by 13.6 mmHg with the drug and 4.2 mmHg with placebo (difference -9.4; 95% CI -10.8 to -8.0; P<0.001). Dizziness occurred in 7.9% vs 3.1%. Discontinuation for adverse events was 4.4% vs 2.0%. Cardiovascular outcomes were not assessed. Funded by the manufacturer."]
  answer: |-
    **Effectiveness.** In 2,416 adults followed for 24 weeks, the drug lowered systolic pressure by 9.4 mmHg more than placebo (95% CI 8.0–10.8).

    **Side effects.** Dizziness was about 2.5 times as common on the drug (7.9% vs 3.1%), and 4.4% stopped because of adverse events, against 2.0% on placebo.

    **Caveats.** The trial ran for under six months, was funded by the manufacturer, and didn't measure outcomes such as heart attacks or strokes.
  wrong: ["by 9.4 mmHg more", "by 13.6 mmHg more"]

- ask: What's the fastest way from Madrid to Seville by train tomorrow morning?
  calls:
    - [web_search, {query: "Madrid Seville trains tomorrow morning"}, "Madrid Atocha → Sevilla Santa Justa\nAVE 02070 dep 07:00 arr 09:41 from €54.20\niryo 06084 dep 07:55 arr 10:33 from €38.00\nAlvia 02094 dep 09:05 arr 11:58 from €41.70"]
  answer: |-
    The **07:55 iryo** is both the fastest and the cheapest: it reaches Santa Justa at 10:33, taking 2 h 38 min, from €38.

    If you need to arrive earlier, the 07:00 AVE gets in at 09:41 and is only 3 minutes slower, from €54.20. Both leave from Atocha.

- ask: What are the maximum GDPR fines?
  calls:
    - [fetch, {url: "https://gdpr-info.eu/art-83-gdpr/"}, "Art. 83(4): administrative fines up to 10 000 000 EUR, or in the case of an undertaking, up to 2 % of the total worldwide annual turnover of the preceding financial year, whichever is higher: obligations of the controller and the processor. Art. 83(5): up to 20 000 000 EUR, or up to 4 % of the total worldwide annual turnover, whichever is higher: the basic principles for processing, including conditions for consent; the data subjects' rights; transfers to a third country."]
  answer: |-
    Article 83 sets two tiers, each using whichever amount is higher:

    - **Up to €10 million or 2% of global annual turnover** for breaching controller and processor obligations.
    - **Up to €20 million or 4%** for breaching the core principles, people's rights or the rules on international transfers.

    For a company with €1 billion in turnover, the ceiling would be €40 million.

- ask: What did we decide about the mobile launch in last week's meeting?
  calls:
    - [drive_search, {query: "mobile launch meeting notes"}, '{"files":[{"name":"Mobile sync 2025-09-04","snippet":"Decision: move launch from Sep 23 to Oct 7 because of crash rate on Android 12 (1.8%, target below 0.5%). iOS is ready but we ship both together. Beta grows from 500 to 2,000 users. QA lead owns go/no-go on Oct 2."}]}']
  answer: |-
    On September 4 you decided to **push the launch back two weeks, to October 7**. The crash rate on Android 12 is 1.8%, well above the 0.5% target. iOS is ready, but both will ship together.

    Meanwhile the beta expands from 500 to 2,000 users, and the QA lead makes the go/no-go call on October 2.
  wrong: ["call on October 2", "call on October 3"]

- ask: How do I make fetch time out in Node?
  calls:
    - [search_docs, {query: "AbortSignal.timeout", library: node}, "Static method: AbortSignal.timeout(delay). Added in: v17.3.0, v16.14.0. delay <number> The number of milliseconds to wait before triggering the AbortSignal. Returns a new AbortSignal which will be aborted in delay milliseconds."]
  answer: |-
    Pass a timeout signal:

    ```js
    const res = await fetch(url, { signal: AbortSignal.timeout(5000) });
    ```

    This aborts the request after 5 seconds. `AbortSignal.timeout` was added in v17.3.0 and v16.14.0, so it's there in any Node version with built-in `fetch` (18 and later).

- ask: How big is the European heat pump market right now?
  calls:
    - [web_search, {query: "Europe heat pump sales 2024"}, '[{"source":"Industry association","date":"2025-02-18","snippet":"Preliminary data from 13 countries show 2.0 million heat pumps sold in 2024, against 2.6 million in 2023. The UK bucked the trend with growth of 63%."},{"source":"Energy trade weekly","date":"2025-07-09","snippet":"Final figures for 19 countries put 2024 sales at 2.31 million units, with an installed stock of 25.5 million. Cheap gas and shifting subsidies were blamed for the decline."}]']
  answer: |-
    About **2.3 million heat pumps** were sold in 2024 across 19 countries, and 25.5 million are now installed.

    The market shrank. Earlier figures covering 13 countries show sales falling about 23%, from 2.6 million to 2.0 million, with the decline blamed on cheap gas and shifting subsidies. The UK was an exception, growing 63%.

    The two totals cover different sets of countries, so they aren't directly comparable.

- ask: Does my insurance cover a stolen bike?
  calls:
    - [retrieve, {query: "bicycle theft cover"}, "policy_wording.pdf p.18: Pedal cycles are covered against theft at the home up to £750 per cycle. Theft away from the home is covered only if Personal Possessions cover is shown on your schedule. Report theft to the police within 24 hours.\nschedule.pdf p.1: Policy HC-4471902. Contents: included. Personal Possessions: not included. Excess: £150."]
  answer: |-
    **Only if it was stolen from your home.** There it's covered up to £750, with a £150 excess. Theft elsewhere needs Personal Possessions cover, which your policy (HC-4471902) doesn't include.

    Report the theft to the police within 24 hours.
  wrong: ["£150 excess", "£250 excess"]

- ask: Find me a basic focaccia recipe and scale it to 750 g of flour.
  calls:
    - [fetch, {url: "https://bread.example/focaccia"}, "Easy focaccia: 500 g bread flour, 400 g water, 10 g salt, 4 g instant yeast, 30 g olive oil. Mix, refrigerate 12-18 hours, proof in an oiled pan 2 hours, dimple, bake at 230C for 22-25 minutes."]
  answer: |-
    Here's [this recipe](https://bread.example/focaccia) scaled by 1.5:

    - 750 g bread flour
    - 600 g water
    - 15 g salt
    - 6 g instant yeast
    - 45 g olive oil

    Mix and refrigerate for 12–18 hours, then proof in an oiled pan for 2 hours. Dimple and bake at 230°C (about 450°F) for 22–25 minutes. Use a larger pan so the baking time stays the same.

- ask: Who won the 2022 World Cup final and what was the score?
  calls:
    - [web_search, {query: "2022 World Cup final score"}, "The final was played at Lusail Stadium in Qatar on 18 December 2022 before 88,966 spectators. Argentina and France drew 3–3 after extra time, and Argentina won 4–2 on penalties to claim their third title."]
  answer: "**Argentina** beat France 4–2 on penalties after a 3–3 draw, on December 18, 2022 at Lusail Stadium. It was their third title, after 1978 and 1986."
  wrong: ["4–2 on penalties", "4–3 on penalties"]

- ask: What's the procedure for failing over the primary database?
  calls:
    - [search_wiki, {query: "postgres failover runbook"}, "Runbook DB-07 (updated 2025-05-12): 1) Page the DBA on call. 2) Confirm replica lag is under 10 s with `patronictl list`. 3) Run `patronictl switchover --candidate pg-02`. 4) Restart pgbouncer. 5) Post in #incidents. Expected write downtime: 20-40 s. Never promote pg-03: it is a delayed replica (4 h)."]
  answer: |-
    From runbook DB-07, last updated May 12, 2025:

    1. Page the on-call DBA.
    2. Run `patronictl list` and confirm replica lag is under 10 seconds.
    3. Run `patronictl switchover --candidate pg-02`.
    4. Restart PgBouncer.
    5. Post in #incidents.

    Expect writes to be down for 20–40 seconds. **Don't promote `pg-03`**, which is deliberately 4 hours behind.
  wrong: ["--candidate pg-02", "--candidate pg-01"]

- ask: Which is better for travel, the Aero 14 or the Slate 13?
  calls:
    - [web_search, {query: "Aero 14 vs Slate 13 review battery weight"}, '[{"title":"Aero 14 review","snippet":"1.39 kg, 14-inch OLED, lasted 11 h 20 min in our web test. $1,299."},{"title":"Slate 13 review","snippet":"At 0.98 kg it is among the lightest we have tested. Battery: 15 h 50 min. The 13.3-inch display is dim at 310 nits. $1,149."}]']
  answer: The **Slate 13**. It's about 400 g lighter (0.98 kg vs 1.39 kg), lasts 4.5 hours longer on battery, and costs $150 less. The trade-off is a dim 310-nit screen, so the Aero 14's OLED is the better choice if the display matters most.

- ask: What's the latest inflation reading?
  calls:
    - [web_search, {query: "latest US CPI release"}, "BLS, Consumer Price Index - December 2024 (released January 15, 2025): The CPI-U increased 0.4 percent on a seasonally adjusted basis in December. Over the last 12 months, the all items index increased 2.9 percent, after rising 2.7 percent over the 12 months ending November. The index less food and energy rose 3.2 percent over the last 12 months."]
  answer: US consumer prices rose **2.9%** in the year to December 2024, up from 2.7% in November, and 0.4% on the month. Core inflation, which excludes food and energy, was 3.2%. The Bureau of Labor Statistics published the figures on January 15.

- ask: What are the main complaints in the customer interviews?
  calls:
    - [search_notes, {query: "pain points", folder: "Q3 interviews"}, "Synthesis (24 interviews): slow search raised by 15 participants; confusing permissions by 9; no offline mode by 6; price by 3. P07: \"I export to a spreadsheet because it's quicker than searching.\" Permissions complaints came only from admins."]
  answer: |-
    Slow search is the clear leader across the 24 interviews:

    1. **Slow search:** 15 people (63%). One said, "I export to a spreadsheet because it's quicker than searching."
    2. **Confusing permissions:** 9 (38%), all of them admins.
    3. **No offline mode:** 6 (25%).

    Only three people brought up price.

- ask: What changed in Tessera 4 that could break us?
  calls:
    - [fetch, {url: "https://tessera.example/docs/migrate-v4"}, "Migrating to 4.0 (released 2025-04-22). Node.js 20 or later is required. The package is ESM only. `client.query()` now returns `{ rows, meta }` rather than an array. Default pool size is reduced from 20 to 10. `onError` is deprecated and will be removed in 5.0. The 3.x line receives security fixes until 2026-04-30."]
  answer: |-
    Four changes could break you:

    - **Node 20+** is required.
    - It's **ESM only**, so check any `require()` calls.
    - **`client.query()`** returns `{ rows, meta }` instead of an array.
    - The **default pool size** is halved, to 10.

    `onError` is deprecated but stays until 5.0. There's no rush, as 3.x gets security fixes through April 2026.
  wrong: ["**Node 20+**", "**Node 18+**"]

- ask: Can I bring a 26,800 mAh power bank on a flight?
  calls:
    - [web_search, {query: "FAA power bank limit watt hours"}, "FAA PackSafe: Spare lithium ion batteries, including power banks, must be carried in carry-on baggage only. Limited to 100 watt hours (Wh) per battery. With airline approval, passengers may carry up to two larger spare batteries (101–160 Wh). Wh = volts x ampere hours."]
  answer: |-
    Yes, **in your carry-on only**. At the usual 3.7 V, 26,800 mAh works out to about 99 Wh, just under the FAA's 100 Wh limit.

    Check the Wh rating printed on it: anything from 101 to 160 Wh needs airline approval.

- ask: How many employees does Quillhaven have?
  calls:
    - [web_search, {query: "Quillhaven number of employees"}, '[{"title":"Quillhaven raises $32M Series B","date":"2024-11-12","snippet":"The Toronto startup, which has 85 employees, plans to reach 140 by the end of next year."}]']
    - [fetch, {url: "https://quillhaven.example/about"}, "Error: 403 Forbidden"]
  answer: The latest figure I found is **85 employees**, from November 2024 coverage of its $32 million Series B. It planned to reach 140 by the end of 2025. I couldn't open the company's About page, so I can't confirm today's headcount.

# MCP and business-tool agents

- ask: Is PR 1482 ready to merge?
  calls:
    - [github_get_pull_request, {repo: acme/api, number: 1482}, '{"number":1482,"title":"Add rate limiting to public endpoints","state":"open","mergeable_state":"blocked","user":{"login":"dev_08"},"additions":342,"deletions":57,"reviews":[{"user":"user_17","state":"APPROVED"}]}']
    - [github_list_check_runs, {repo: acme/api, ref: "refs/pull/1482/head"}, '{"total_count":4,"check_runs":[{"name":"lint","conclusion":"success"},{"name":"unit","conclusion":"success"},{"name":"integration","conclusion":"failure"},{"name":"build","conclusion":"success"}]}']
  answer: Not yet. PR 1482 ("Add rate limiting to public endpoints") has an approval from `user_17`, but it's blocked and the **`integration` check is failing**. The other three checks (lint, unit and build) pass. Want me to pull the failing log?
  wrong: ["`user_17`", "`dev_08`"]

- ask: Refund the duplicate charge for cus_Qx81LmT4.
  calls:
    - [stripe_list_charges, {customer: cus_Qx81LmT4}, '{"data":[{"id":"ch_3Pk9aB2","amount":14900,"currency":"usd","status":"succeeded","description":"Order 7731","payment_method_details":{"card":{"brand":"visa","last4":"4417"}}},{"id":"ch_3Pk8zY7","amount":14900,"currency":"usd","status":"succeeded","description":"Order 7731"}],"has_more":false}']
    - [stripe_create_refund, {charge: ch_3Pk9aB2, reason: duplicate}, '{"id":"re_3Pk9aR5","amount":14900,"charge":"ch_3Pk9aB2","status":"succeeded"}']
  answer: |-
    Done. Order 7731 was charged twice, so I refunded **$149.00** on `ch_3Pk9aB2` to the Visa ending in 4417 (refund `re_3Pk9aR5`). The other charge stands.

    Refunds typically take 5–10 business days to show on a statement.
  wrong: ["$149.00", "$1,490.00"]

- ask: What's on my calendar tomorrow?
  calls:
    - [calendar_list_events, {date: "2025-10-15"}, '{"timeZone":"America/New_York","items":[{"summary":"Standup","start":"2025-10-15T09:30:00-04:00","end":"2025-10-15T09:45:00-04:00"},{"summary":"Roadmap review","start":"2025-10-15T11:00:00-04:00","end":"2025-10-15T12:30:00-04:00","location":"Room 4B"},{"summary":"Vendor call","start":"2025-10-15T15:00:00-04:00","end":"2025-10-15T15:30:00-04:00","responseStatus":"needsAction"}]}']
  answer: |-
    You have three meetings on Wednesday, October 15 (Eastern):

    - **9:30–9:45 AM:** Standup
    - **11:00 AM–12:30 PM:** Roadmap review, Room 4B
    - **3:00–3:30 PM:** Vendor call (you haven't responded yet)

    That's 2 hours 15 minutes in total, and you're free from 12:30 to 3.
  wrong: ["3:00–3:30 PM", "4:00–4:30 PM"]

- ask: How's the current sprint going?
  calls:
    - [jira_search, {jql: "project = PAY AND sprint in openSprints()"}, '{"sprint":{"name":"PAY Sprint 41","endDate":"2025-07-25"},"issues":[{"key":"PAY-610","summary":"Saved cards UI","status":"Done","points":8},{"key":"PAY-614","summary":"Retry failed payouts","status":"Done","points":5},{"key":"PAY-617","summary":"3DS fallback","status":"In Progress","points":8},{"key":"PAY-621","summary":"SEPA mandates","status":"Blocked","points":5,"flag":"Waiting for bank sandbox access"},{"key":"PAY-625","summary":"Receipt copy","status":"To Do","points":2}]}']
  answer: |-
    Sprint 41 ends on July 25, and **13 of 28 points (46%)** are done.

    | Issue | Status | Points |
    |---|---|---|
    | PAY-610 Saved cards UI | Done | 8 |
    | PAY-614 Retry failed payouts | Done | 5 |
    | PAY-617 3DS fallback | In Progress | 8 |
    | PAY-621 SEPA mandates | Blocked | 5 |
    | PAY-625 Receipt copy | To Do | 2 |

    The main risk is PAY-621, which is waiting on bank sandbox access.
  wrong: ["3DS fallback | In Progress", "3DS fallback | Done"]

- ask: Revenue by region for Q3, compared with Q2?
  calls:
    - [run_sql, {query: "SELECT region, q2, q3 FROM revenue_by_quarter WHERE year = 2025"}, " region |     q2     |     q3\n--------+------------+------------\n NA     | 2140550.20 | 2389114.75\n EMEA   | 1312008.00 | 1275430.10\n APAC   |  604220.45 |  781902.30\n(3 rows)"]
  answer: |-
    Q3 revenue was **$4.45M**, up 9.6% from $4.06M in Q2.

    | Region | Q2 | Q3 | Change |
    |---|---|---|---|
    | North America | $2.14M | $2.39M | +11.6% |
    | EMEA | $1.31M | $1.28M | −2.8% |
    | APAC | $604K | $782K | +29.4% |

    APAC grew fastest, while North America added the most in absolute terms (about $249K).

- ask: Did latency get worse after the 2pm deploy?
  calls:
    - [datadog_query_metrics, {query: "p95:trace.http.request{service:search}", from: "2025-08-19T13:00:00Z", to: "2025-08-19T15:00:00Z"}, '{"unit":"second","points":[["13:00",0.212],["13:30",0.208],["14:00",0.219],["14:30",0.641],["15:00",0.655]]}']
    - [datadog_list_events, {tags: "service:search"}, '[{"title":"Deployed search v2.31.0","time":"2025-08-19T14:04:11Z","previous":"v2.30.4"}]']
  answer: Yes, it roughly tripled. The p95 for `search` held at around 210–220 ms until v2.31.0 went out at 14:04 UTC, then rose to 641 ms by 14:30 and was still 655 ms at 15:00. The timing points to the deploy, so I'd consider rolling back to v2.30.4.
  wrong: ["v2.30.4", "v2.30.0"]

- ask: File a bug for the CSV export timing out on big workspaces, high priority.
  calls:
    - [linear_create_issue, {team: DATA, title: "CSV export times out on large workspaces", priority: 2, labels: [bug]}, '{"identifier":"DATA-1193","url":"https://linear.app/acme/issue/DATA-1193","state":"Triage","priorityLabel":"High","assignee":null}']
  answer: Created [DATA-1193](https://linear.app/acme/issue/DATA-1193), "CSV export times out on large workspaces", as a high-priority bug. It's in Triage and unassigned.

- ask: Who's on call, and is anything open?
  calls:
    - [pagerduty_list_oncalls, {policy: platform}, '[{"level":1,"user":"sre_04","end":"2025-06-16T09:00:00Z"},{"level":2,"user":"sre_11","end":"2025-06-23T09:00:00Z"}]']
    - [pagerduty_list_incidents, {statuses: [triggered, acknowledged]}, '[{"incident_number":5821,"title":"Kafka consumer lag high","status":"acknowledged","urgency":"high","created_at":"2025-06-13T21:47:00Z","assignee":"sre_04"}]']
  answer: |-
    `sre_04` is primary until Monday, June 16 at 09:00 UTC, with `sre_11` as secondary.

    One incident is open: **#5821, Kafka consumer lag high**. It's high urgency, started at 21:47 UTC on June 13, and has been acknowledged.
  wrong: ["has been acknowledged", "has been resolved"]

- ask: Which invoices are overdue?
  calls:
    - [quickbooks_query_invoices, {status: overdue}, '{"as_of":"2025-05-20","invoices":[{"no":"INV-2041","customer":"Harbor Foods","balance":8400.00,"due":"2025-03-31"},{"no":"INV-2077","customer":"Pinecrest Dental","balance":1275.50,"due":"2025-04-30"},{"no":"INV-2090","customer":"Harbor Foods","balance":3150.00,"due":"2025-05-10"}]}']
  answer: |-
    Three invoices are overdue, totaling **$12,825.50**:

    | Invoice | Customer | Balance | Days late |
    |---|---|---|---|
    | INV-2041 | Harbor Foods | $8,400.00 | 50 |
    | INV-2077 | Pinecrest Dental | $1,275.50 | 20 |
    | INV-2090 | Harbor Foods | $3,150.00 | 10 |

    Harbor Foods owes $11,550, or 90% of the total, so I'd chase them first.
  wrong: ["$12,825.50", "$12,725.50"]

- ask: Book 30 minutes with the design lead on Thursday afternoon.
  calls:
    - [calendar_freebusy, {attendees: [me, design-lead@acme.example], from: "2025-11-06T13:00", to: "2025-11-06T17:00"}, '{"me":[["13:00","14:00"]],"design-lead@acme.example":[["13:30","14:30"],["16:00","17:00"]]}']
    - [calendar_create_event, {title: "Design sync", start: "2025-11-06T14:30", end: "2025-11-06T15:00", attendees: [design-lead@acme.example]}, '{"id":"7hq2k9v1","status":"confirmed","hangoutLink":"https://meet.google.com/kfd-qzpw-rta","invitesSent":true}']
  answer: |-
    Booked "Design sync" for **Thursday, November 6, 2:30–3:00 PM**, the first slot that afternoon when you're both free. The invite has been sent.

    Meet link: https://meet.google.com/kfd-qzpw-rta

- ask: Top Sentry errors in the last day?
  calls:
    - [sentry_search_issues, {project: web, period: 24h, sort: freq, limit: 3}, '[{"shortId":"WEB-3F2","title":"TypeError: Cannot read properties of null (reading price)","count":"4812","userCount":1307,"firstRelease":"8.42.0","culprit":"CartSummary"},{"shortId":"WEB-2A9","title":"ChunkLoadError","count":"960","userCount":702,"firstRelease":"8.11.0"},{"shortId":"WEB-1C4","title":"AbortError","count":"311","userCount":95,"firstRelease":"7.90.1"}]']
  answer: |-
    1. **WEB-3F2**, a `TypeError` in `CartSummary`: 4,812 events, 1,307 users
    2. **WEB-2A9**, `ChunkLoadError`: 960 events, 702 users
    3. **WEB-1C4**, `AbortError`: 311 events, 95 users

    Start with WEB-3F2. It has five times the volume of the next error, affects the cart, and first appeared in release 8.42.0.

- ask: Catch me up on the launch channel.
  calls:
    - [slack_get_history, {channel: "#launch", limit: 20}, '[{"user":"pm_02","text":"Legal signed off on the new terms"},{"user":"mkt_05","text":"Announcement email is scheduled for Tue 10am PT, 48k recipients"},{"user":"eng_19","text":"Flag is at 25%, no errors so far. Going to 100% Monday if that holds"},{"user":"sup_03","text":"Still need someone to review the help center article by Friday"}]']
  answer: |-
    The launch is on track:

    - Legal approved the new terms.
    - The feature is at 25% rollout with no errors, and goes to 100% on Monday if that holds.
    - The announcement goes to 48,000 people on Tuesday at 10 AM PT.

    **Still open:** `sup_03` needs a reviewer for the help center article by Friday.

- ask: What's in my pipeline closing this month?
  calls:
    - [salesforce_query, {soql: "SELECT Name, Amount, StageName, Probability, CloseDate FROM Opportunity WHERE IsClosed = false AND CloseDate = THIS_MONTH"}, '{"totalSize":3,"records":[{"Name":"Altura Renewal","Amount":120000,"StageName":"Negotiation","Probability":80,"CloseDate":"2025-09-19"},{"Name":"Kestrel Expansion","Amount":65000,"StageName":"Proposal","Probability":50,"CloseDate":"2025-09-26"},{"Name":"Bluefin New Logo","Amount":40000,"StageName":"Discovery","Probability":20,"CloseDate":"2025-09-30"}]}']
  answer: |-
    You have three open deals worth **$225K**, or $136.5K weighted by probability:

    - **Altura Renewal:** $120K, Negotiation (80%), closing Sep 19
    - **Kestrel Expansion:** $65K, Proposal (50%), closing Sep 26
    - **Bluefin New Logo:** $40K, Discovery (20%), closing Sep 30

    Bluefin is still at an early stage, so it's the one most likely to slip.
  wrong: ["closing Sep 26", "closing Sep 24"]

- ask: Where's order 10458?
  calls:
    - [shopify_get_order, {name: "#10458"}, '{"name":"#10458","financial_status":"paid","total_price":"86.40","fulfillments":[{"tracking_company":"UPS","tracking_number":"1Z84A7E20391556723","created_at":"2025-12-02T16:10:00Z"}]}']
    - [track_shipment, {number: 1Z84A7E20391556723}, '{"status":"in_transit","last_scan":{"city":"Louisville","state":"KY","time":"2025-12-04T03:22:00-05:00"},"eta":"2025-12-05"}']
  answer: Order 10458 is in transit with UPS and should arrive on **Friday, December 5**. It shipped on December 2 and was last scanned in Louisville, Kentucky, early on December 4. The tracking number is `1Z84A7E20391556723`.

- ask: Why did our AWS bill go up in August?
  calls:
    - [aws_get_cost_and_usage, {start: "2025-07-01", end: "2025-09-01", group_by: SERVICE}, '{"2025-07":{"EC2":9120.44,"RDS":4210.00,"S3":1388.12,"NAT Gateway":612.30},"2025-08":{"EC2":9305.10,"RDS":4210.00,"S3":1421.77,"NAT Gateway":3487.95},"unit":"USD"}']
  answer: |-
    **NAT Gateway costs.** The bill rose by about $3,094 (20%), from $15,331 to $18,425, and NAT Gateway accounts for $2,876 of that after jumping from $612 to $3,488.

    EC2 added around $185 and S3 $34, while RDS was flat. A common cause is S3 or ECR traffic going through the NAT rather than a VPC endpoint; flow logs would confirm it.

- ask: How did the new onboarding experiment do?
  calls:
    - [get_experiment_results, {key: onboarding-v2}, '{"metric":"activated_7d","variants":[{"key":"control","users":8120,"conversions":2517,"rate":0.30998},{"key":"test","users":8094,"conversions":2768,"rate":0.34198}],"p_value":0.00001,"start":"2025-03-03","end":"2025-03-24"}']
  answer: The new onboarding won. Seven-day activation was **34.2% versus 31.0%** for control, a gain of 3.2 percentage points (about 10% relative). With roughly 8,100 users per arm over three weeks, the result is statistically significant (p < 0.001), so I'd roll it out.
  wrong: ["34.2% versus", "35.2% versus"]

- ask: Any important unread email?
  calls:
    - [gmail_search, {q: "is:unread newer_than:2d"}, '[{"from":"billing@domains.example","subject":"acme.io expires in 5 days","snippet":"Auto-renew failed: card declined. Renew for $59.99"},{"from":"legal@acme.example","subject":"NDA for signature","snippet":"Please sign by end of day Thursday"},{"from":"news@devweekly.example","subject":"Issue 412"},{"from":"promo@flights.example","subject":"20% off fall fares"}]']
  answer: |-
    Two of your four unread emails from the last two days need action:

    1. **acme.io is about to expire.** The notice gives 5 days, and the $59.99 auto-renewal failed because the card was declined.
    2. **Legal needs an NDA signed** by end of day Thursday.

    The others are a newsletter and a flight promotion.

- ask: Move OPS-342 to Done and log 3.5 hours on it.
  calls:
    - [jira_add_worklog, {issue: OPS-342, timeSpentSeconds: 12600}, '{"id":"40917","timeSpent":"3h 30m"}']
    - [jira_transition_issue, {issue: OPS-342, to: Done}, '{"errorMessages":["All sub-tasks must be resolved first. Open: OPS-344, OPS-347"],"status":400}']
  answer: I logged 3.5 hours on OPS-342, but **couldn't move it to Done**. Jira requires its sub-tasks to be resolved first, and OPS-344 and OPS-347 are still open. Should I close those too?

- ask: How many people signed up each day this week?
  calls:
    - [bigquery_query, {sql: "SELECT DATE(created_at) d, COUNT(*) n FROM app.users WHERE created_at >= '2025-04-07' GROUP BY d ORDER BY d"}, "d,n\n2025-04-07,412\n2025-04-08,388\n2025-04-09,951\n2025-04-10,604\n2025-04-11,445"]
  answer: |-
    There were **2,800 signups** from April 7 to 11, averaging 560 a day.

    | Day | Signups |
    |---|---|
    | Mon | 412 |
    | Tue | 388 |
    | Wed | 951 |
    | Thu | 604 |
    | Fri | 445 |

    The peak was Wednesday, at more than double Tuesday's count.
  wrong: ["The peak was Wednesday", "The peak was Thursday"]

- ask: When does Kestrel's subscription renew and for how much?
  calls:
    - [stripe_list_subscriptions, {customer: cus_R2kestrel}, '{"data":[{"id":"sub_1Qe7Hn","status":"active","cancel_at_period_end":false,"current_period_end":1767225600,"items":[{"price":{"nickname":"Business annual","unit_amount":24000,"currency":"usd","interval":"year"},"quantity":35}],"discount":{"percent_off":10,"duration":"forever"}}]}']
  answer: It renews on **January 1, 2026** for **$7,560** before any tax. That's 35 Business seats at $240 a year ($8,400), less their permanent 10% discount.

- ask: How is the support queue looking?
  calls:
    - [zendesk_queue_stats, {group: "Tier 1"}, '{"new":18,"open":47,"pending":29,"sla_breached":[{"id":90412,"subject":"Cannot log in with SSO","priority":"urgent"},{"id":90377,"subject":"Wrong VAT on invoice","priority":"normal"}],"median_first_reply_minutes":138,"target_first_reply_minutes":120,"csat_7d":0.913}']
  answer: |-
    Tier 1 has **94 unsolved tickets**: 18 new, 47 open and 29 pending. Median first reply is 2 h 18 min, a little over the 2-hour target, and satisfaction is 91% for the past week.

    Two tickets have breached their SLA:
    - #90412, cannot log in with SSO (**urgent**)
    - #90377, wrong VAT on invoice
  wrong: ["#90412", "#90421"]

- ask: Merge PR 218 and tell me if it closed the issue.
  calls:
    - [github_merge_pull_request, {repo: acme/cli, number: 218, method: squash}, '{"sha":"f4c2a91e7b3d58006a1c9e2b74d0f6a3c85e1b97","merged":true,"message":"Pull Request successfully merged"}']
    - [github_get_closing_issues, {repo: acme/cli, number: 218}, '[{"number":203,"title":"Config path ignored on Windows","state":"closed","state_reason":"completed"}]']
  answer: |-
    PR #218 is squash-merged as `f4c2a91`, and the linked issue, #203 ("Config path ignored on Windows"), is now closed.

- ask: How much error budget is left for the API this month?
  calls:
    - [grafana_get_slo, {name: api-availability}, '{"objective":0.999,"window":"30d","sli":0.99932,"budget_minutes":43.2,"consumed_minutes":29.4,"burn_rate_1h":0.4}']
  answer: About **32%** is left, or 13.8 of the 43.2 minutes in the 30-day window. Availability is 99.93% against a 99.9% objective, and the current burn rate of 0.4× is sustainable. One 15-minute outage would use up the rest, though.

- ask: How many vacation days do I have left, and can I take Dec 22 to 31 off?
  calls:
    - [hr_get_time_off_balance, {employee: me}, '{"type":"Vacation","entitlement_days":25,"used_days":16,"scheduled_days":2,"available_days":7,"carryover_max":5}']
    - [hr_preview_request, {start: "2025-12-22", end: "2025-12-31"}, '{"working_days":6,"holidays":["2025-12-25","2025-12-26"],"conflicts":[]}']
  answer: Yes. You have **7 days** available, and December 22–31 would use 6 of them, since the 25th and 26th are holidays. That leaves 1 day, which you can carry over. Shall I submit the request?

- ask: Which products are about to run out?
  calls:
    - [inventory_report, {below_reorder_point: true}, "sku | name | on_hand | daily_sales | lead_time_days\nMUG-014 | Stoneware mug | 36 | 12 | 14\nTEE-221 | Logo tee M | 90 | 9 | 7\nBAG-008 | Canvas tote | 40 | 5 | 10"]
  answer: |-
    Three products are below their reorder point:

    | Product | In stock | Days left | Lead time |
    |---|---|---|---|
    | Stoneware mug (MUG-014) | 36 | 3 | 14 days |
    | Canvas tote (BAG-008) | 40 | 8 | 10 days |
    | Logo tee M (TEE-221) | 90 | 10 | 7 days |

    Even if you order today, the mug will be out of stock for about 11 days and the tote for 2. The tee would be restocked in time.

- ask: How did the October newsletter perform versus September?
  calls:
    - [mailchimp_get_reports, {count: 2}, '[{"title":"October newsletter","emails_sent":21480,"open_rate":0.4127,"click_rate":0.0291,"unsubscribed":64},{"title":"September newsletter","emails_sent":20915,"open_rate":0.3784,"click_rate":0.0356,"unsubscribed":41}]']
  answer: |-
    More people opened it, but fewer clicked. The open rate rose from 37.8% to **41.3%**, while the click rate fell from 3.6% to **2.9%**. Unsubscribes went up from 41 to 64, on a list that grew by 565.

    Apple's Mail Privacy Protection inflates opens, so I'd give the clicks more weight.
  wrong: ["from 41 to 64", "from 41 to 46"]

- ask: Turn the new-search flag up to 50% in production.
  calls:
    - [launchdarkly_get_flag, {key: new-search, env: production}, '{"on":true,"rollout":{"true":10000,"false":90000},"version":17}']
    - [launchdarkly_update_rollout, {key: new-search, env: production, percent: 50}, '{"on":true,"rollout":{"true":50000,"false":50000},"version":18}']
  answer: Done. `new-search` is now on for **50%** of production users, up from 10%. The flag is at version 18.

- ask: Did the nightly ETL finish?
  calls:
    - [airflow_get_dag_run, {dag_id: nightly_etl, run: latest}, '{"state":"failed","start_date":"2025-07-08T01:00:04Z","end_date":"2025-07-08T01:52:40Z","tasks":[{"id":"extract_orders","state":"success"},{"id":"extract_users","state":"success"},{"id":"transform","state":"failed","try_number":3,"error":"column discount_code does not exist"},{"id":"load_warehouse","state":"upstream_failed"}]}']
  answer: |-
    No, it failed at 01:52 UTC, about 53 minutes in. Both extracts succeeded, but `transform` failed after 3 attempts with `column discount_code does not exist`, so `load_warehouse` never ran.

    That looks like an upstream schema change. A rerun won't help until the query or the column is fixed.

- ask: Add yesterday's taxi, 42 euros, to my expense sheet in dollars.
  calls:
    - [get_exchange_rate, {from: EUR, to: USD, date: "2025-06-10"}, '{"rate":1.1425,"date":"2025-06-10"}']
    - [sheets_append_row, {sheet: Expenses, values: ["2025-06-10", Taxi, 47.99]}, '{"updatedRange":"Expenses!A58:C58","updatedRows":1}']
  answer: Added it to row 58 of Expenses as **$47.99**, dated June 10. I converted the €42 at that day's rate of 1.1425.

- ask: Who in the org still hasn't set up MFA?
  calls:
    - [okta_mfa_report, {status: ACTIVE}, '{"active_users":212,"enrolled":208,"not_enrolled":[{"login":"user_31","dept":"Sales","admin":false},{"login":"user_88","dept":"Sales","admin":false},{"login":"contractor_06","dept":"Design","admin":false},{"login":"svc_backup","dept":"IT","admin":true}]}']
  answer: |-
    Four of your 212 active accounts haven't, so 98% are enrolled:

    - `user_31` and `user_88` (Sales)
    - `contractor_06` (Design)
    - `svc_backup` (IT)

    I'd deal with `svc_backup` first, because it has admin rights. It looks like a service account, so a scoped token may suit it better than MFA.

- ask: Did the latest Vercel deploy go out?
  calls:
    - [vercel_list_deployments, {project: marketing-site, limit: 2}, '[{"uid":"dpl_9Hc4Tq","state":"READY","target":"production","branch":"main","commit":"5e7d0b4","message":"Update pricing page","buildSeconds":94},{"uid":"dpl_2Lm8Wx","state":"ERROR","target":"preview","branch":"blog-redesign","commit":"a90c3f1"}]']
  answer: Yes. "Update pricing page" (`5e7d0b4`) is live in production, and took about a minute and a half to build. Separately, an earlier preview of the `blog-redesign` branch failed, which doesn't affect the live site.
  wrong: ["5e7d0b4", "a90c3f1"]

- ask: What was our churn last month?
  calls:
    - [snowflake_query, {sql: "SELECT * FROM finance.mrr_movements WHERE month = '2025-08-01'"}, '[{"MONTH":"2025-08-01","START_CUSTOMERS":1840,"CHURNED_CUSTOMERS":46,"START_MRR":412000,"CHURNED_MRR":7416,"EXPANSION_MRR":11200,"NEW_MRR":19850,"END_MRR":435634}]']
  answer: |-
    In August, **customer churn was 2.5%** (46 of 1,840) and **revenue churn was 1.8%** ($7,416 of $412K MRR), so the accounts that left were smaller than average.

    Expansion of $11.2K more than covered the loss. Including new business, MRR ended at $435.6K, up 5.7%.

- ask: What tasks do I have due this week?
  calls:
    - [asana_search_tasks, {assignee: me, completed: false, due_before: "2025-02-08"}, '{"today":"2025-02-04","data":[{"name":"Send board deck","due_on":"2025-02-03","project":"Exec"},{"name":"Review Q1 hiring plan","due_on":"2025-02-05","project":"People"},{"name":"Approve brand refresh","due_on":"2025-02-07","project":"Marketing"}]}']
  answer: |-
    You have three, and one is already late:

    - **Send board deck:** was due yesterday (Feb 3)
    - **Review Q1 hiring plan:** due tomorrow (Feb 5)
    - **Approve brand refresh:** due Friday (Feb 7)
