# Runs of coding, search and MCP agents, model-written and model-labelled. No rule was tuned on them.
# `wrong` replaces a part of the good answer, so that one fact is wrong.
- ask: The date parsing test is flaky. Fix it.
  calls:
    - [read_file, {path: tests/test_dates.py}, "def test_today():\n    assert parse('today') == datetime.now().date()\n"]
    - [edit_file, {path: tests/test_dates.py, new: "@freeze_time('2026-05-01')"}, Edited tests/test_dates.py]
    - [bash, {command: pytest -q}, "148 passed, 3 skipped in 12.41s"]
  answer: "The test compared against the real clock, so it failed whenever it ran across midnight UTC. I pinned the time with Freezegun.\n\n**Result:** 148 passed, 3 skipped (about 12s)."
  wrong: [148 passed, 184 passed]
- ask: Why is the Docker image so big?
  calls:
    - [bash, {command: docker history api}, "IMAGE CREATED BY SIZE\n9f1c COPY . . 612MB\n77ab RUN npm install 438MB\n<missing> FROM node:22 1.12GB"]
  answer: "The image is about 2.2 GB, from three layers:\n\n1. **Base image (1.12 GB):** `node:22` ships a full Debian toolchain. The Alpine variant is around 150 MB.\n2. **Source copy (612 MB):** probably includes `.git`.\n3. **Dependencies (438 MB).**\n\nA multi-stage build should get you under 400 MB."
- ask: Bump lodash and check nothing breaks
  calls:
    - [bash, {command: npm i lodash@latest}, "changed 1 package, and audited 912 packages in 4s\nfound 0 vulnerabilities\n+ lodash@4.17.21"]
    - [bash, {command: npm test}, "Test Suites: 18 passed, 18 total\nTests: 203 passed, 203 total\nTime: 9.88 s"]
  answer: "lodash is now at 4.17.21. All 203 tests across 18 suites pass, and the audit reports no vulnerabilities."
  wrong: [4.17.21, 4.18.2]
- ask: What changed in the last few commits?
  calls:
    - [bash, {command: git log --stat -3}, "a41f9c2 Priya Nair 2026-11-03 Add retry to webhook sender\n 2 files changed, 48 insertions(+), 6 deletions(-)\n7be0d11 Tom Weller 2026-11-02 Drop py3.8\n 4 files changed, 3 insertions(+), 71 deletions(-)\n03cc8e7 Priya Nair 2026-10-30 Fix typo\n 1 file changed, 1 insertion(+), 1 deletion(-)"]
  answer: "Three commits landed between Oct 30 and Nov 3:\n\n- `a41f9c2` (Priya): adds retries to the webhook sender, +48/−6\n- `7be0d11` (Tom): drops Python 3.8, +3/−71\n- `03cc8e7` (Priya): a typo fix\n\nNet, the codebase shrank by 26 lines."
  wrong: [7be0d11, 7be4d91]
- ask: Get coverage for the billing module
  calls:
    - [bash, {command: pytest --cov billing}, "Name Stmts Miss Cover\nbilling/invoice.py 210 21 90%\nbilling/tax.py 88 40 55%\nbilling/refund.py 64 0 100%\nTOTAL 362 61 83%"]
  answer: "Coverage is **83%** overall. `tax.py` is the weak spot at 55%, and accounts for 40 of the 61 missed statements (roughly two thirds). Covering it fully would lift the module to 94%."
  wrong: ["**83%**", "**73%**"]
- ask: The server returns an error on upload, can you look?
  calls:
    - [bash, {command: tail error.log}, "2026/09/14 08:12:55 [error] client intended to send too large body: 5242880 bytes"]
    - [edit_file, {path: nginx.conf, new: client_max_body_size 20m;}, ok]
  answer: "Nginx was rejecting a 5 MB upload with a 413, because its default limit is 1 MB. I raised `client_max_body_size` to 20 MB. Reload Nginx for it to take effect."
- ask: Speed up the report query
  calls:
    - [run_sql, {sql: explain analyze select}, "Seq Scan on orders (rows=1843200) Execution Time: 4210.554 ms"]
    - [run_sql, {sql: create index on orders(created_at)}, CREATE INDEX]
    - [run_sql, {sql: explain analyze select}, "Index Scan using orders_created_at_idx Execution Time: 38.120 ms"]
  answer: "Postgres was scanning all 1.8M rows of `orders`. With an index on `created_at`, the query went from **4.2 s to 38 ms**, about 110× faster."
- ask: Where do we validate JWTs?
  calls:
    - [grep, {pattern: jwt.verify}, "src/auth/middleware.ts:42:  const claims = jwt.verify(token, key)\nsrc/ws/handshake.ts:17:  jwt.verify(q.token, key, {algorithms: ['RS256']})"]
  answer: "In two places:\n\n- `src/auth/middleware.ts:42`, for HTTP requests\n- `src/ws/handshake.ts:17`, for WebSocket connections\n\nOnly the second pins the algorithm to RS256. The first leaves you open to an HS256 confusion attack, so it is worth aligning them."
- ask: Make the Rust build pass
  calls:
    - [bash, {command: cargo build}, "error[E0502]: cannot borrow `items` as mutable because it is also borrowed as immutable\n --> src/cart.rs:58:9"]
    - [edit_file, {path: src/cart.rs}, ok]
    - [bash, {command: cargo test}, "test result: ok. 31 passed; 0 failed; 2 ignored"]
  answer: "Fixed the E0502 borrow error at `src/cart.rs:58` by collecting the ids into a Vec before mutating. The build is clean, and 31 of the 33 tests pass; the other two are marked as ignored."
- ask: Is anything wrong with the pods?
  calls:
    - [kubectl_get, {kind: pods}, "NAME READY STATUS RESTARTS AGE\napi-6d9f7-x2k 1/1 Running 0 3d\nworker-84bc5-q7p 0/1 CrashLoopBackOff 27 142m\nredis-0 1/1 Running 0 19d"]
    - [kubectl_describe, {name: worker-84bc5-q7p}, "Last State: Terminated\nReason: OOMKilled\nExit Code: 137\nLimits: memory: 256Mi"]
  answer: "Yes. `worker-84bc5-q7p` has restarted 27 times in the last 2h 22m. Kubernetes kills it for exceeding its 256 MiB limit (exit code 137, i.e. SIGKILL). Doubling the limit to 512Mi is a reasonable first step."
  wrong: [27 times, 72 times]
- ask: Add a dark mode toggle
  calls:
    - [write_file, {path: src/ThemeToggle.tsx, content: export function ThemeToggle}, File created]
    - [bash, {command: npm run build}, "vite v6.0.3 building\n✓ 214 modules transformed.\ndist/index.js 188.42 kB │ gzip: 61.07 kB\n✓ built in 2.31s"]
  answer: "## Summary\n\nAdded a `ThemeToggle` component that follows the OS setting on first load and stores the choice in localStorage. It uses Tailwind's `dark:` classes with a 200ms transition.\n\nThe build succeeds (188 kB, 61 kB gzipped)."
- ask: How much is terraform going to change?
  calls:
    - [bash, {command: terraform plan}, "aws_db_instance.main must be replaced\n ~ engine_version = \"14.9\" -> \"16.3\"\nPlan: 3 to add, 2 to change, 1 to destroy."]
  answer: "Six changes in all: 3 additions, 2 updates and 1 deletion.\n\n⚠️ **The RDS instance will be replaced**, because PostgreSQL moves from 14.9 to 16.3. Take a snapshot before you apply."
- ask: Find what's eating disk space
  calls:
    - [bash, {command: du -sh /var/*}, "38G /var/lib/docker\n11G /var/log\n820M /var/cache"]
  answer: "Docker is the main culprit at 38 GB, followed by logs at 11 GB. Together they make up 98% of what is listed. Pruning images older than 7 days is usually safe."
- ask: Lint the repo and fix what you can
  calls:
    - [bash, {command: ruff check --fix}, "app/io.py:12:1 E402\napp/cli.py:88:5 B006\nFound 47 errors (45 fixed, 2 remaining)."]
  answer: "Ruff fixed 45 of 47 issues. Two need a decision from you:\n\n| File | Rule | Meaning |\n|---|---|---|\n| `app/io.py` | E402 | Import not at top (PEP 8) |\n| `app/cli.py` | B006 | Mutable default argument |"
- ask: Benchmark the two serializers
  calls:
    - [run_python, {code: bench()}, "json 0.8421\norjson 0.1187\nn=100000"]
  answer: "orjson is about **7× faster**: 0.12 s against 0.84 s for 100k iterations. That is 1.2 µs per call instead of 8.4 µs."
- ask: When does Node 20 reach end of life?
  calls:
    - [web_search, {query: node 20 eol}, [{title: Node.js Releases, url: "https://nodejs.org/en/about/previous-releases", snippet: "v20 Iron: Maintenance LTS start 2024-10-22, End-of-life 2026-04-30. v22 Jod: End-of-life 2027-04-30."}]]
  answer: "Node 20 (\"Iron\") reaches end of life on **April 30, 2026** ([Node.js Releases](https://nodejs.org/en/about/previous-releases)). Moving to Node 22 buys you another 12 months."
  wrong: ["April 30, 2026", "June 30, 2026"]
- ask: How tall is Mount Kenya?
  calls:
    - [web_search, {query: mount kenya height}, "Mount Kenya is an extinct volcano and the second-highest peak in Africa. Its highest peaks are Batian (5,199 m), Nelion (5,188 m) and Point Lenana (4,985 m)."]
  answer: "Mount Kenya stands **5,199 m (17,057 ft)** at Batian, its highest peak. That makes it Africa's second-highest mountain, after Kilimanjaro."
- ask: What did the ECB decide?
  calls:
    - [news_search, {q: ECB rates}, {results: [{source: reuters.com, published: "2026-06-11T12:20:00Z", text: "The European Central Bank cut its deposit rate to 1.75% from 2%, citing inflation of 1.8%. President Lagarde said further moves depend on data."}]}]
  answer: "On June 11, the ECB cut its deposit rate by a quarter point to **1.75%**, Reuters reports. Inflation is at 1.8%, just under the bank's 2% target. Christine Lagarde gave no promise of more cuts."
  wrong: ["**1.75%**", "**1.25%**"]
- ask: Safe temperature for pork?
  calls:
    - [fetch, {url: "https://www.foodsafety.gov/chart"}, "Cook pork steaks, chops and roasts to 145 F and let rest for 3 minutes. Ground pork must reach 160 F. Reheat leftovers to 165 F."]
  answer: "- **Chops and roasts:** 145°F (63°C), then a 3-minute rest\n- **Ground pork:** 160°F (71°C)\n\nSource: FoodSafety.gov, which follows USDA guidance."
- ask: Find papers on speculative decoding
  calls:
    - [mcp__arxiv__search, {q: speculative decoding}, [{id: "2211.17192", title: Fast Inference from Transformers via Speculative Decoding, authors: [Yaniv Leviathan, Matan Kalman, Yossi Matias], summary: "2X-3X acceleration on T5-XXL with identical outputs"}, {id: "2401.10774", title: "Medusa: Simple LLM Inference Acceleration", authors: [Tianle Cai], summary: "over 2.2x speedup"}]]
  answer: "Two good starting points:\n\n1. **Leviathan et al. (2022)**, arXiv:2211.17192. The original method, with a 2–3× speedup on T5-XXL.\n2. **Cai et al. (2024)**, *Medusa*, arXiv:2401.10774. Over 2.2× without a separate draft model."
- ask: Do I need a visa for Vietnam as a German citizen?
  calls:
    - [web_search, {query: vietnam visa germany}, "Citizens of Germany, France, Italy and Spain may stay in Vietnam for up to 45 days without a visa. Passports must be valid for six months. For longer stays, an e-visa is valid for 90 days and costs 25 USD for single entry or 50 USD for multiple entry. Applications are processed in three working days by the Immigration Department. Travellers should print the e-visa and carry it with them, as airlines may ask for it at check-in. Overstaying leads to fines, and may lead to a ban on entering the country again in the future."]
  answer: "**Not for stays of up to 45 days.** Your passport needs 6 months of validity.\n\nFor longer trips, get the 90-day e-visa ($25 single entry, $50 multiple). It takes about 3 working days. Rules change, so confirm with the Auswärtiges Amt before you fly."
- ask: Compare these two laptops
  calls:
    - [product_search, {q: air vs x1}, [{name: MacBook Air 13, price: 1099, weight_kg: 1.24, battery_h: 18}, {name: ThinkPad X1 Carbon, price: 1549, weight_kg: 1.09, battery_h: 14}]]
  answer: "| | MacBook Air | X1 Carbon |\n|---|---|---|\n| Price | $1,099 | $1,549 |\n| Weight | 1.24 kg | 1.09 kg |\n| Battery | 18 h | 14 h |\n\nThe Air is $450 cheaper and lasts 4 hours longer. The Lenovo is 150 g lighter, and the one to pick if you need Windows."
  wrong: ["| $1,549 |", "| $1,849 |"]
- ask: What's the rate limit of the API?
  calls:
    - [mcp__docs__search, {q: rate limit}, {hits: [{page: Limits, text: "Free keys may make 60 requests per minute, Pro keys 600. Excess requests get status 429 with a Retry-After header."}]}]
  answer: "Free keys get **60 requests a minute** (one per second), and Pro keys get 600, ten times as many. Beyond that you receive a 429 Too Many Requests; wait for the time in `Retry-After`."
- ask: Who won the 2018 World Cup final?
  calls:
    - [wikipedia, {title: 2018 FIFA World Cup final}, "The final was played on 15 July 2018 at the Luzhniki Stadium in Moscow. France beat Croatia 4–2 before 78,011 spectators. Antoine Griezmann was man of the match."]
  answer: "**France** won, beating Croatia 4–2 in Moscow on July 15, 2018. Antoine Griezmann was named man of the match. It was France's second title, after 1998."
  wrong: [Antoine Griezmann, Olivier Giroud]
- ask: How's the population of Lisbon changed?
  calls:
    - [web_search, {query: lisbon population}, [{url: "https://ine.pt/censos", snippet: "Lisboa: 552 700 residentes em 2011; 545 796 em 2021."}]]
  answer: "It dipped slightly, from 552,700 in 2011 to 545,796 in 2021. That is a loss of about 6,900 people, or 1.2%, according to Portugal's statistics office (INE)."
- ask: What's our parental leave policy?
  calls:
    - [mcp__notion__search, {query: parental leave}, {results: [{title: Parental Leave, last_edited: "2026-02-09", text: "Primary caregivers receive 16 weeks at full pay; secondary caregivers 6 weeks. Eligible after 180 days of employment. Notify People Ops 30 days ahead."}]}]
  answer: "Per the Notion page (last updated in February 2026):\n\n- **Primary caregivers:** 16 weeks, fully paid\n- **Secondary caregivers:** 6 weeks\n\nYou qualify after about six months with the company, and need to give People Ops a month's notice."
  wrong: [16 weeks, 20 weeks]
- ask: Is CVE-2024-3094 something we should worry about?
  calls:
    - [cve_lookup, {id: CVE-2024-3094}, {cvss: 10.0, affected: [xz 5.6.0, xz 5.6.1], summary: Malicious code in upstream tarballs modifies liblzma.}]
    - [inventory, {package: xz}, {versions: {"5.4.1": 112, "5.2.5": 9}}]
  answer: "No. It is a critical backdoor (CVSS 10/10) aimed at OpenSSH, but it affects only xz 5.6.0 and 5.6.1. All 121 of your hosts run older versions: 112 on 5.4.1 and 9 on 5.2.5."
- ask: Best time to see the northern lights in Tromsø?
  calls:
    - [web_search, {query: tromso aurora season}, "The aurora season in Tromsø runs from September to early April. Displays are most common between 18:00 and 01:00. Stay at least three nights."]
  answer: "Go between **September and early April**, and look up between 6 PM and 1 AM. December and January have the longest nights, though they are often cloudy. Plan on three nights or more."
- ask: Summarise Acme's quarter
  calls:
    - [fetch_filing, {ticker: ACME}, "Revenue for the quarter ended September 30, 2026 was $412.6 million, compared with $358.1 million a year earlier. Net income was $37.9 million. Headcount was 2,140."]
  answer: "**Q3 2026 highlights**\n\n- Revenue: $412.6M, up 15% YoY\n- Net income: $37.9M, a 9.2% margin\n- Staff: 2,140, or about $193K of quarterly revenue each"
- ask: Was Python's GIL removed?
  calls:
    - [web_search, {query: python gil removed}, [{title: "What's New In Python 3.13", snippet: "CPython now has experimental support for running in a free-threaded mode, with the GIL disabled (PEP 703). It is not enabled by default."}]]
  answer: "Not by default. Python 3.13 added an experimental free-threaded build under PEP 703. C extensions such as NumPy need to be built for it separately."
- ask: What's on my calendar tomorrow?
  calls:
    - [mcp__gcal__list_events, {date: "2027-02-10"}, [{summary: Standup, start: "2027-02-10T09:30:00-05:00", end: "2027-02-10T09:45:00-05:00"}, {summary: Design review, start: "2027-02-10T13:00:00-05:00", end: "2027-02-10T14:30:00-05:00", hangoutLink: "https://meet.google.com/abc-defg-hij"}]]
  answer: "You have two meetings on Wednesday, February 10:\n\n- **9:30–9:45 AM** Standup\n- **1:00–2:30 PM** Design review, on Google Meet\n\nThat leaves a clear block of over three hours before lunch."
  wrong: ["1:00–2:30 PM", "3:00–4:30 PM"]
- ask: Which PRs need my review?
  calls:
    - [mcp__github__search_prs, {q: review-requested}, {total_count: 2, items: [{number: 812, title: Cache tenant lookups, user: mkowalski, additions: 340, deletions: 22, created_at: "2027-01-04"}, {number: 829, title: Fix typo in README, user: jlee, additions: 1, deletions: 1, created_at: "2027-01-11"}]}]
  answer: "Two are waiting:\n\n1. **#812 Cache tenant lookups** by @mkowalski (+340/−22), open since Jan 4\n2. **#829 Fix typo in README** by @jlee, a one-line change\n\n#829 will take 30 seconds; #812 has waited a week longer."
  wrong: ["**#812", "**#821"]
- ask: File a bug for the checkout crash
  calls:
    - [mcp__linear__create_issue, {title: Checkout crashes on empty cart, priority: 2}, {identifier: ENG-4417, url: "https://linear.app/acme/issue/ENG-4417", priority: 2, state: Triage}]
  answer: "Created [ENG-4417](https://linear.app/acme/issue/ENG-4417) in Linear with High priority (P2). It is in Triage and unassigned for now."
  wrong: ["[ENG-4417]", "[ENG-4471]"]
- ask: Catch me up on the incidents channel
  calls:
    - [mcp__slack__history, {channel: incidents}, [{user: dana.r, ts: "14:02", text: "5xx spiking on eu-west-1"}, {user: omar, ts: "14:19", text: "rolled back deploy 2291"}, {user: dana.r, ts: "14:31", text: "all clear. postmortem thurs"}]]
  answer: "There was a 29-minute incident in the Ireland region (eu-west-1). Dana spotted a spike of 500-class errors at 2:02 PM, Omar rolled back deploy 2291 17 minutes later, and it was clear by 2:31 PM. The postmortem is on Thursday."
- ask: Refund the duplicate charge for cus_Q81
  calls:
    - [mcp__stripe__list_charges, {customer: cus_Q81}, [{id: ch_3Pa1, amount: 4900, currency: usd, last4: "4242"}, {id: ch_3Pa2, amount: 4900, currency: usd, last4: "4242"}]]
    - [mcp__stripe__create_refund, {charge: ch_3Pa2}, {id: re_9Zk4, amount: 4900, status: succeeded}]
  answer: "Refunded **$49.00** to the card ending in 4242 (refund `re_9Zk4`). The first charge stands. The customer will see the money in 5–10 business days."
  wrong: [$49.00, $59.00]
- ask: Top errors this week?
  calls:
    - [mcp__sentry__issues, {period: 7d}, [{title: "TypeError: x is undefined", count: 1832, users: 411, browser: Safari 17}, {title: ChunkLoadError, count: 604, users: 377}, {title: Timeout, count: 95, users: 12}]]
  answer: "Sentry logged 2,531 events over three issues in the past 7 days. The TypeError makes up 72% of them and hits 411 users, on Safari 17. ChunkLoadError is less frequent but reaches almost as many people (377); it is typical of stale Webpack bundles after a deploy."
- ask: How many signups by plan last month?
  calls:
    - [mcp__postgres__query, {sql: "select plan, count(*) from users where created >= '2026-12-01'"}, [{plan: free, count: 3120}, {plan: pro, count: 486}, {plan: team, count: 74}]]
  answer: "December had **3,680** signups:\n\n| Plan | Signups | Share |\n|---|--:|--:|\n| Free | 3,120 | 84.8% |\n| Pro | 486 | 13.2% |\n| Team | 74 | 2.0% |\n\nAbout 1 in 7 chose a paid plan."
- ask: Any important email?
  calls:
    - [mcp__gmail__search, {q: "is:unread"}, [{from: billing@aws.amazon.com, subject: "Your invoice: $1,284.10 due 01/15"}, {from: s.okafor@northwind.io, subject: Contract redlines - need by EOD Fri}, {from: news@medium.com, subject: Daily digest}]]
  answer: "Two of your three unread emails need action:\n\n- **Northwind:** S. Okafor needs the contract redlines by end of day Friday.\n- **Amazon Web Services:** an invoice of $1,284.10 is due January 15.\n\nThe Medium digest can wait."
- ask: How long to drive to Yosemite from here?
  calls:
    - [mcp__maps__directions, {to: Yosemite Valley}, {distance_m: 307400, duration_s: 14220, summary: I-580 E and CA-120 E}]
  answer: "About **3 hours 57 minutes** for 191 miles, via I-580 East and Highway 120. Leave by 7 AM and you'll be there around 11."
- ask: Will it rain in Seattle today?
  calls:
    - [get_forecast, {city: Seattle}, {temp_c: 9, pop: 0.8, rain_mm: 6.4, wind_ms: 5.5, peak: "15:00"}]
  answer: "Very likely: there's an 80% chance, with about a quarter inch expected, heaviest around 3 PM. It's 48°F (9°C) with winds near 12 mph. ☔"
- ask: Sprint status?
  calls:
    - [mcp__jira__sprint, {board: 4}, {name: Sprint 41, end: "2027-03-19", points: {done: 21, in_progress: 8, todo: 13}, blocked: [PAY-310]}]
  answer: "**Sprint 41** ends on Friday, March 19, and is half done: 21 of 42 points. Another 8 are in progress and 13 have not started. One ticket, PAY-310, is blocked."
- ask: Turn down the heat and lock up
  calls:
    - [mcp__home__set_temperature, {value: 17}, {entity: climate.hall, previous: 21, target: 17}]
    - [mcp__home__lock, {entity: front}, {state: locked, battery: 14}]
  answer: "The thermostat is down 4 degrees to 17°C, and the front door is locked. Heads up: the lock's battery is at 14%, so pick up some AA batteries soon."
- ask: Check the pricing page loads properly
  calls:
    - [mcp__playwright__navigate, {url: "https://acme.dev/pricing"}, "status 200\nheading 'Pricing'\ntext 'Starter $12/mo'\ntext 'Business $40/mo'\nconsole: GET /fonts/inter.woff2 404"]
  answer: "The page loads (200 OK) and shows both tiers, Starter at $12/month and Business at $40/month. One problem: the Inter font returns 404 Not Found, so visitors get a fallback such as Arial."
- ask: What's in the pipeline for this quarter?
  calls:
    - [mcp__salesforce__query, {soql: open opportunities}, [{Name: Globex, Amount: 120000, Probability: 60}, {Name: Initech, Amount: 45000, Probability: 90}, {Name: Umbrella, Amount: 210000, Probability: 20}]]
  answer: "Three open deals worth **$375K**, or **$154.5K** weighted by probability. Initech ($45K, 90%) is closest to signing. Umbrella is the largest, but contributes only $42K weighted."
- ask: Why did AWS cost go up?
  calls:
    - [mcp__aws__cost, {months: 2}, {"2026-11": {AmazonEC2: 2210.4, AmazonS3: 310.2, NatGateway: 95.0}, "2026-12": {AmazonEC2: 2254.9, AmazonS3: 318.7, NatGateway: 871.3}}]
  answer: "Spend rose by $829 from November to December, and 94% of that is the NAT Gateway ($95 → $871). EC2 and S3 barely moved. A VPC endpoint for S3 is free, and often removes this kind of charge."
- ask: Is latency OK?
  calls:
    - [mcp__grafana__query, {expr: latency}, {quantiles: {"0.5": 0.082, "0.95": 0.41, "0.99": 1.93}, slo_seconds: 0.5}]
  answer: "Mostly. The median is 82 ms and p95 is 410 ms, inside your 500 ms SLO. The p99 is 1.9 s, though, so 1 request in 100 is very slow."
- ask: Find the budget doc
  calls:
    - [mcp__drive__search, {q: budget}, [{name: FY27 Budget v3, mimeType: application/vnd.google-apps.spreadsheet, owner: Helen Cho, modifiedTime: "2026-12-18T22:41:00Z"}, {name: FY27 Budget v2.xlsx, owner: Raj Patel, modifiedTime: "2026-11-30T10:02:00Z"}]]
  answer: "The latest is **FY27 Budget v3**, a Google Sheet owned by Helen Cho and last edited on Dec 18. There is also an older Excel copy (v2) from Raj Patel."
  wrong: [Helen Cho, Maria Santos]
- ask: Book a table for 4 on Saturday at 7
  calls:
    - [find_slots, {date: "2027-04-17", party: 4}, {restaurant: Osteria Bruna, slots: ["18:15", "20:45"]}]
  answer: "Osteria Bruna has nothing at 7:00 PM on Saturday, April 17. The closest tables for four are **6:15 PM** (45 minutes earlier) and **8:45 PM**. Which would you like?"
- ask: How's my portfolio?
  calls:
    - [get_positions, {}, [{symbol: AAPL, qty: 20, cost: 171.5, last: 228.1}, {symbol: VTI, qty: 35, cost: 240.0, last: 291.4}]]
  answer: "It's worth **$14,761**, up $2,931 (24.8%).\n\n- Apple: $4,562, up 33%\n- Vanguard Total Stock Market ETF: $10,199, up 21%"
- ask: Where's my package?
  calls:
    - [track, {id: 1Z999AA10123456784}, {carrier: ups, status: in_transit, last_scan: "Louisville, KY", scanned_at: "2027-05-03T04:12:00", eta: "2027-05-05"}]
  answer: "It's on its way with UPS. It was last scanned in Louisville, Kentucky early on Monday, and is due on **Wednesday, May 5**."
- ask: How did I sleep this week?
  calls:
    - [mcp__health__sleep, {days: 5}, {minutes: [402, 455, 371, 480, 392], from: "2027-01-04"}]
  answer: "You averaged **7 hours** a night. Thursday was the best (8h) and Wednesday the shortest (6h 11m). Adults need 7–9 hours, so you're at the low end."
- ask: Check the CI failure
  calls:
    - [mcp__github__get_run, {id: 99120}, {conclusion: failure, jobs: [{name: "test (3.11)", conclusion: success}, {name: "test (3.12)", conclusion: failure, log: "ModuleNotFoundError: No module named 'distutils'"}]}]
  answer: "Only the Python 3.12 job failed. `distutils` was removed from the standard library in 3.12 (PEP 632). Installing Setuptools is the quick fix; the 3.11 job is green."
- ask: Summarise the open support tickets
  calls:
    - [mcp__zendesk__list, {status: open}, [{id: 5531, subject: SSO login loop with okta, priority: urgent, age_hours: 52}, {id: 5540, subject: CSV export empty, priority: normal, age_hours: 20}, {id: 5544, subject: SSO fails on azure ad, priority: high, age_hours: 3}]]
  answer: "Three are open, and two are about single sign-on, which points to a shared SAML problem. The most pressing is #5531 (Okta), urgent and more than two days old. #5544 is the same on Microsoft's side. #5540 is an empty CSV export."
- ask: Convert 2500 euros to yen
  calls:
    - [fx, {from: EUR, to: JPY}, {rate: 163.42, as_of: "2027-01-02"}]
  answer: "€2,500 is **¥408,550** at 163.42 yen per euro (as of January 2). Banks add a markup of 1–3%, so expect a little less."
- ask: What colours does the Figma button use?
  calls:
    - [mcp__figma__get_node, {id: "12:88"}, {name: Button/Primary, fill: "#2563EB", text: "#FFFFFF", radius: 8, font: Inter, weight: 600, size: 14}]
  answer: "The primary button is blue (`#2563EB`) with white text, set in Inter Semibold 14px, with an 8px radius. That pairing meets WCAG AA, which asks for a contrast of 4.5:1."
- ask: Analyse churn.csv
  calls:
    - [run_python, {code: df.describe()}, "rows 7043\nchurn 0.2654\ncontract\nmonthly 0.427\none_year 0.113\ntwo_year 0.028"]
  answer: "Of 7,043 customers, 26.5% churned (about 1,870). Contract length is the clearest driver: monthly customers leave at 42.7%, 15 times the rate of those on two-year contracts (2.8%)."
- ask: Cheapest flight to Lisbon on the 9th?
  calls:
    - [search_flights, {date: "2027-06-09"}, [{flight: TP1351, from: LHR, to: LIS, dep: "07:20", arr: "10:05", gbp: 142}, {flight: U28513, from: LGW, to: LIS, dep: "16:40", arr: "19:30", gbp: 79}]]
  answer: "The cheapest is easyJet U28513 from Gatwick at **£79**, leaving at 4:40 PM and landing at 7:30 PM (2h 50m). The TAP morning flight from Heathrow is £63 more."
- ask: Is our TLS cert about to expire?
  calls:
    - [check_certificate, {host: acme.dev}, {issuer: "R11, Let's Encrypt", not_after: "2027-01-21", days_left: 18}]
  answer: "It expires on **January 21**, in 18 days. Let's Encrypt certificates last 90 days and Certbot renews them with 30 days left, so auto-renewal seems to be broken."
- ask: Wie viele Urlaubstage habe ich noch?
  calls:
    - [mcp__hr__balance, {}, {entitlement: 30, taken: 17, booked: 5, expires: "2027-03-31"}]
  answer: "Du hast noch **8 Tage** frei verfügbar: 30 Tage Anspruch, davon 17 genommen und 5 gebucht. Der Rest verfällt am 31. März 2027."
- ask: Do we have enough stock for the order of 500?
  calls:
    - [mcp__erp__stock, {sku: BRK-220}, {warehouses: {reno: 210, atl: 175}, inbound: {qty: 400, eta: "2027-02-22"}}]
  answer: "Not yet. You have 385 units of BRK-220 (210 in Reno, 175 in Atlanta), which is 115 short. Another 400 arrive on February 22, so you could ship in two parts."
