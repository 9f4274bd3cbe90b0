# Runs of coding, search and MCP agents, model-written and model-labelled.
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
- ask: Run the tests and tell me what's broken.
  calls:
    - [bash, {command: "pytest -q"}, "........F.......s.......F.....s...........\n=== FAILURES ===\n___ test_round_half_even ___\ntests/test_money.py:48: in test_round_half_even\n    assert round_price(Decimal('2.665')) == Decimal('2.66')\nE   AssertionError: assert Decimal('2.67') == Decimal('2.66')\n___ test_missing_currency ___\nsrc/billing/invoice.py:112: in total\n    code = row['currency']\nE   KeyError: 'currency'\n2 failed, 38 passed, 2 skipped in 3.41s"]
  answer: |-
    Two of the 42 tests fail (38 pass, 2 are skipped):

    1. **`test_round_half_even`** (`tests/test_money.py:48`): `round_price` turns 2.665 into 2.67, but the test expects 2.66. It looks like it rounds half up; `ROUND_HALF_EVEN` would give the expected value.
    2. **`test_missing_currency`**: `total` raises `KeyError: 'currency'` at `src/billing/invoice.py:112`.

    Want me to fix them?
  wrong: ["invoice.py:112", "invoice.py:211"]
- ask: Where's my order 88213?
  calls:
    - [get_order, {order_id: "88213"}, {id: "88213", status: in_transit, carrier: UPS, tracking_number: 1Z84A7E20391145562, shipped_at: "2026-03-09T16:42:00Z", estimated_delivery: "2026-03-12", last_scan: {city: Louisville, state: KY, event: DEPARTED_FACILITY}, items: [{sku: KT-200, name: Gooseneck kettle, qty: 1}]}]
  answer: "Your gooseneck kettle is on its way! It shipped with UPS on March 9 and should arrive **Thursday, March 12**. It was last scanned leaving a facility in Louisville, Kentucky.\n\nTracking number: `1Z84A7E20391145562`"
- ask: How did revenue by region compare in Q1 and Q2?
  calls:
    - [run_sql, {query: "select region, q1, q2 from revenue_pivot where year=2026"}, {columns: [region, q1, q2], rows: [[AMER, 1240500.0, 1389360.0], [EMEA, 860000.0, 817000.0], [APAC, 412300.0, 515375.0]], row_count: 3, currency: USD, elapsed_ms: 184, bytes_scanned: 10485760, cache_hit: false}]
  answer: |-
    Total revenue rose **8.3%**, from $2.51M to $2.72M.

    | Region | Q1 | Q2 | Change |
    |---|---|---|---|
    | AMER | $1,240,500 | $1,389,360 | +12% |
    | EMEA | $860,000 | $817,000 | −5% |
    | APAC | $412,300 | $515,375 | +25% |

    APAC grew fastest, while AMER added the most in dollars (about $149K).
  wrong: ["$817,000", "$871,000"]
- ask: What's on my calendar tomorrow?
  calls:
    - [list_events, {date: "2026-04-15"}, {timeZone: America/Chicago, items: [{id: e1k9, summary: Sprint planning, start: "2026-04-15T09:30:00-05:00", end: "2026-04-15T10:30:00-05:00", location: Room Cedar}, {id: e2m4, summary: Lunch with Tamsin, start: "2026-04-15T12:00:00-05:00", end: "2026-04-15T13:00:00-05:00"}, {id: e7p1, summary: Dentist, start: "2026-04-15T15:45:00-05:00", end: "2026-04-15T16:30:00-05:00"}]}]
  answer: "You have three things on Wednesday, April 15:\n\n- **9:30–10:30 AM** Sprint planning (Room Cedar)\n- **Noon–1 PM** Lunch with Tamsin\n- **3:45–4:30 PM** Dentist\n\nYour longest gap between them is after lunch, at 2 hours 45 minutes."
  wrong: ["3:45–4:30 PM", "3:45–5:15 PM"]
- ask: Why does the checkout pod keep restarting?
  calls:
    - [kubectl_describe, {kind: pod, selector: app=checkout, namespace: prod}, "Name: checkout-7d9f8b6c5-x2lqp\nNamespace: prod\nNode: pool-b-3\nContainers:\n  app:\n    Image: registry.example.com/checkout:2.14.1\n    State: Waiting\n      Reason: CrashLoopBackOff\n    Last State: Terminated\n      Reason: OOMKilled\n      Exit Code: 137\n    Restart Count: 14\n    Limits:\n      cpu: 500m\n      memory: 256Mi"]
  answer: "It's running out of memory. `checkout-7d9f8b6c5-x2lqp` was last **OOMKilled** (exit code 137) against its 256Mi limit and has restarted 14 times.\n\nAs a first step, try doubling the limit:\n\n```bash\nkubectl -n prod set resources deploy/checkout --limits=memory=512Mi\n```\n\nIf usage keeps climbing afterwards, look for a leak in 2.14.1."
- ask: How much parental leave do we get?
  calls:
    - [search_handbook, {query: parental leave}, {hits: [{doc: Employee Handbook, section: "6.3", score: 0.91, text: "Employees with at least six months of service receive sixteen weeks of fully paid parental leave. Leave may be split into no more than two blocks and must be used within twelve months of the birth or adoption. Notify People Ops 30 days in advance."}, {doc: Benefits FAQ, score: 0.62, text: "Health coverage continues during all paid leave."}]}]
  answer: "You get **16 weeks at full pay** once you've been here 6 months (Employee Handbook §6.3). You can take it in up to 2 blocks within a year of the birth or adoption, and your health coverage continues. Give People Ops 30 days' notice."
  wrong: ["16 weeks", "20 weeks"]
- ask: Do I need an umbrella in Lisbon this weekend?
  calls:
    - [get_forecast, {city: Lisbon, days: 2}, {latitude: 38.72, longitude: -9.14, timezone: Europe/Lisbon, daily: {time: ["2026-05-16", "2026-05-17"], temperature_2m_max: [23.4, 18.8], temperature_2m_min: [14.9, 13.2], precipitation_probability_max: [5, 80], precipitation_sum: [0.0, 9.6]}, units: {temperature: C, precipitation: mm}}]
  answer: "Yes, on Sunday. Saturday looks dry with a high around 23°C, but Sunday has an 80% chance of rain (nearly 10 mm) and only reaches about 19°C."
- ask: File a bug for the CSV export dropping the header row, high priority.
  calls:
    - [linear_create_issue, {team: DATA, title: CSV export drops header row, priority: 2, labels: [bug]}, {success: true, issue: {id: 5c1e0b7a-91d2-4f6e-8a33-0d7be2c4a119, identifier: DATA-1482, title: CSV export drops header row, priorityLabel: High, state: {name: Triage}, assignee: null, url: "https://linear.app/fernway/issue/DATA-1482"}}]
  answer: "Filed [DATA-1482](https://linear.app/fernway/issue/DATA-1482), \"CSV export drops header row\", as a high-priority bug. It's in Triage and isn't assigned to anyone yet."
  wrong: ["[DATA-1482]", "[DATA-1428]"]
- ask: Refund the duplicate charge for cus_Q81mZt.
  calls:
    - [stripe_list_charges, {customer: cus_Q81mZt}, {object: list, has_more: false, data: [{id: ch_3PkA91, amount: 4900, currency: usd, status: succeeded, description: Pro plan June, created: 1780315200}, {id: ch_3PkA97, amount: 4900, currency: usd, status: succeeded, description: Pro plan June, created: 1780315212}]}]
    - [stripe_create_refund, {charge: ch_3PkA97, reason: duplicate}, {id: re_3PkB20, object: refund, amount: 4900, charge: ch_3PkA97, currency: usd, reason: duplicate, status: succeeded, balance_transaction: txn_3PkB20x, metadata: {}, receipt_number: null}]
  answer: "There were two $49.00 charges for the June Pro plan, 12 seconds apart. I refunded the second (`ch_3PkA97`) in full, and refund `re_3PkB20` succeeded. The original charge stays in place."
- ask: What changed since the last tag?
  calls:
    - [bash, {command: "git describe --tags --abbrev=0; git log --oneline $(git describe --tags --abbrev=0)..HEAD"}, "v1.8.2\na41f9c2 fix(auth): refresh token before expiry (#612)\n7be03d1 feat(cli): add --dry-run to sync (#609)\n19cc8e4 chore(deps): bump httpx from 0.27.0 to 0.28.1\nf02ab77 docs: clarify proxy settings\n3d5e610 fix(sync): skip symlink loops (#604)"]
  answer: "Five commits since **v1.8.2**:\n\n**Features**\n- `sync` gains `--dry-run` (#609)\n\n**Fixes**\n- Tokens refresh before they expire (#612)\n- Sync skips symlink loops (#604)\n\n**Other**\n- httpx 0.27.0 → 0.28.1\n- Clearer proxy docs\n\nSince there's a new feature, I'd tag the next release v1.9.0."
- ask: Find me a nonstop from Boston to Denver on June 5.
  calls:
    - [search_flights, {from: BOS, to: DEN, date: "2026-06-05", max_stops: 0}, {currency: USD, offers: [{airline: United, flight: UA1637, depart: "06:15", arrive: "08:55", duration: PT4H40M, price: 289.20}, {airline: JetBlue, flight: B6493, depart: "09:05", arrive: "11:50", duration: PT4H45M, price: 241.60}, {airline: Southwest, flight: WN2210, depart: "17:30", arrive: "20:20", duration: PT4H50M, price: 318.00}]}]
  answer: |-
    The cheapest of the three nonstops is **JetBlue at $241.60**, about $48 less than United.

    | Flight | Departs | Arrives | Duration | Fare |
    |---|---|---|---|---|
    | United 1637 | 6:15 AM | 8:55 AM | 4h 40m | $289.20 |
    | JetBlue 493 | 9:05 AM | 11:50 AM | 4h 45m | $241.60 |
    | Southwest 2210 | 5:30 PM | 8:20 PM | 4h 50m | $318.00 |
- ask: What's eating the disk on this box?
  calls:
    - [bash, {command: "df -h /; du -xsh /var/lib/docker /var/log /home /usr /opt /tmp"}, "Filesystem      Size  Used Avail Use% Mounted on\n/dev/nvme0n1p1  200G  184G   16G  92% /\n121G\t/var/lib/docker\n34G\t/var/log\n17G\t/home\n7.9G\t/usr\n2.2G\t/opt\n640M\t/tmp\ndu: cannot read directory '/tmp/systemd-private': Permission denied"]
  answer: "Mostly Docker. The root disk is 92% full with 16 GB left, and `/var/lib/docker` holds **121 GB**, roughly two thirds of what's used. Next are `/var/log` (34 GB) and `/home` (17 GB).\n\nRun `docker system df` to see how much is reclaimable. I haven't deleted anything."
  wrong: ["(34 GB)", "(54 GB)"]
- ask: Catch me up on the incidents channel.
  calls:
    - [slack_history, {channel: incidents}, {ok: true, has_more: false, messages: [{user: Oriel, time: "14:02", text: "Search returning 502s for ~30% of requests"}, {user: Bastian, time: "14:19", text: "Cause is the new index mapping, rolling back"}, {user: Bastian, time: "14:41", text: "Rollback done, errors at baseline. Resolved."}, {user: Oriel, time: "14:50", text: "I'll write the postmortem by Friday"}]}]
  answer: "There was one search incident, now resolved. Oriel reported 502s on about 30% of requests at 14:02. Bastian traced it to the new index mapping and rolled back, and errors were back to normal at 14:41, 39 minutes after the report. Oriel will write the postmortem by Friday."
  wrong: ["Bastian traced", "Marguerite traced"]
- ask: Is the checkout A/B test significant?
  calls:
    - [python, {code: "summarize_ab('checkout_v2')"}, "variant    users  conversions      rate\ncontrol    12040          602  0.050000\ntreatment  11985          683  0.056988\n\ntwo-proportion z-test: z = 2.4068, p = 0.01609\n95% CI for difference: [0.00130, 0.01268]\nSRM check: p = 0.7227"]
  answer: "Yes, at the 5% level (**p ≈ 0.016**). Treatment converts at 5.7% against 5.0% for control, a lift of 0.7 points or about 14% relative.\n\nThe 95% interval is wide (+0.13 to +1.27 points), so the true gain could be small. There's no sign of a sample ratio mismatch across the 24,025 users."
- ask: Turn off the downstairs lights and set the heat to 66.
  calls:
    - [ha_call_service, {service: light.turn_off, area: downstairs}, {changed: [{entity_id: light.kitchen, state: "off"}, {entity_id: light.living_room, state: "off"}, {entity_id: light.hallway, state: "off"}], context: {id: 01HZX4K9QW, parent_id: null}, success: true}]
    - [ha_call_service, {service: climate.set_temperature, temperature: 66}, {changed: [{entity_id: climate.main, state: heat, attributes: {temperature: 66, current_temperature: 70, hvac_action: idle, unit: F, friendly_name: Main thermostat}}], success: true}]
  answer: "The kitchen, living room and hallway lights are off, and the heat is set to 66°F. It's 70°F inside right now."
- ask: What does HTTP 425 mean?
  calls:
    - [web_search, {q: HTTP 425 status code}, {results: [{title: "RFC 8470: Using Early Data in HTTP", url: "https://www.rfc-editor.org/rfc/rfc8470", snippet: "A 425 (Too Early) status code indicates that the server is unwilling to risk processing a request that might be replayed. User agents that send a request in early data are expected to retry the request when receiving a 425. Any retries MUST NOT be sent in early data."}]}]
  answer: "**425 Too Early** means the server won't process a request that could be replayed, typically one sent as TLS 1.3 early data (0-RTT). The client should retry without early data. It's defined in [RFC 8470](https://www.rfc-editor.org/rfc/rfc8470)."
- ask: Can I still return the boots from order W-55190?
  calls:
    - [check_return_eligibility, {order: W-55190}, {order: W-55190, item: Ridgeline hiking boots, price: 164.00, delivered_on: "2026-02-03", window_days: 30, return_by: "2026-03-05", today: "2026-02-24", eligible: true, label_fee: 7.50, exchange_fee: 0, condition_required: unworn}]
  answer: "Yes, you have until **March 5** (9 more days), as long as they're unworn. You'd get back **$156.50**: the $164.00 price minus a $7.50 return label. Exchanges are free if you'd rather try another size."
  wrong: ["March 5", "March 15"]
- ask: Is PR 347 ready to merge?
  calls:
    - [github_get_pull_request, {repo: fernway/api, number: 347}, {number: 347, title: Add cursor pagination, state: open, mergeable: true, mergeable_state: blocked, additions: 212, deletions: 58, changed_files: 7, reviews: [{user: kvell, state: APPROVED}], checks: [{name: lint, conclusion: success}, {name: unit, conclusion: success}, {name: e2e, conclusion: failure}]}]
  answer: "Not yet. #347 has an approval from kvell and no conflicts, but the merge is blocked and the **e2e check failed**. The lint and unit checks passed. I can pull the e2e logs if you like."
  wrong: ["The lint and unit checks passed", "The lint check passed and the unit check was cancelled"]
- ask: How much did I spend eating out in January?
  calls:
    - [list_transactions, {category: restaurants, month: "2026-01"}, {account: "Visa 4417", currency: USD, transactions: [{date: "2026-01-04", merchant: Noodle Barn, amount: -32.40}, {date: "2026-01-11", merchant: Casa Verde, amount: -78.15}, {date: "2026-01-17", merchant: Noodle Barn, amount: -28.90}, {date: "2026-01-29", merchant: The Copper Pot, amount: -112.00}], next_cursor: null}]
  answer: "You spent **$251.45** across 4 meals, about $63 each. The biggest was $112 at The Copper Pot on January 29, and your two Noodle Barn visits came to $61.30."
  wrong: ["$251.45", "$271.45"]
- ask: Where is parse_config used?
  calls:
    - [grep, {pattern: parse_config, path: "."}, "src/app/config.py:31:def parse_config(path: Path) -> Config:\nsrc/app/cli.py:9:from app.config import parse_config\nsrc/app/cli.py:54:    cfg = parse_config(args.config)\nsrc/app/worker.py:22:    self.cfg = config.parse_config(DEFAULT_PATH)\ntests/test_config.py:17:    cfg = config.parse_config(tmp_path / 'a.toml')"]
  answer: "It's defined in `src/app/config.py` at line 31 and called in three places:\n\n- `src/app/cli.py:54`, with the path from the command line\n- `src/app/worker.py:22`, with `DEFAULT_PATH`\n- `tests/test_config.py:17`"
- ask: Book a table for 4 at Olmo on Friday around 7.
  calls:
    - [find_slots, {restaurant: Olmo, date: "2026-07-10", party: 4}, {venue_id: 9921, name: Olmo, date: "2026-07-10", slots: [{time: "17:30", seating: dining_room}, {time: "19:15", seating: patio}, {time: "21:00", seating: dining_room}], timezone: America/New_York}]
    - [book_table, {venue_id: 9921, time: "19:15", party: 4}, {status: confirmed, confirmation: OL-7K2Q, date: "2026-07-10", time: "19:15", party: 4, seating: patio, policy: "Cancel at least 24 hours ahead to avoid a $15 per person fee.", address: 48 Alder Street}]
  answer: "You're booked at Olmo for 4 on **Friday, July 10 at 7:15 PM**, on the patio (confirmation **OL-7K2Q**). If plans change, cancel by 7:15 PM Thursday to avoid a fee of $15 each, or $60 in all."
  wrong: ["OL-7K2Q", "OL-9M4T"]
- ask: What would this terraform change do?
  calls:
    - [bash, {command: terraform plan -no-color}, "  # aws_db_instance.main must be replaced\n-/+ resource \"aws_db_instance\" \"main\" {\n      ~ storage_encrypted = false -> true # forces replacement\n    }\n  # aws_security_group.db will be updated in-place\n      ~ description_tag = \"db\" -> \"primary db\"\n  # aws_kms_key.db will be created\n\nPlan: 2 to add, 1 to change, 1 to destroy."]
  answer: "**Careful: it destroys and recreates your database.** Turning on `storage_encrypted` forces replacement of `aws_db_instance.main`. It also creates `aws_kms_key.db` and updates `aws_security_group.db` in place (2 to add, 1 to change, 1 to destroy).\n\nTo keep the data, take a snapshot, make an encrypted copy and restore from that."
- ask: Convert 2,500 euros to yen.
  calls:
    - [fx_rate, {base: EUR, quote: JPY}, {success: true, base: EUR, quote: JPY, rate: 168.42, bid: 168.39, ask: 168.45, as_of: "2026-03-18T15:00:00Z", source: composite, type: mid_market, disclaimer: "Indicative rates only, not for trading."}]
  answer: "€2,500 is about **¥421,050** at the mid-market rate of 168.42 (March 18, 15:00 UTC). A bank or card will usually give you a little less."
- ask: Any unread mail I need to deal with?
  calls:
    - [gmail_search, {q: "is:unread"}, {resultSizeEstimate: 3, messages: [{id: 18f2a, from: "Harbor Lofts <office@harborlofts.example>", subject: Lease renewal, snippet: "Please sign by Aug 14. New rent is $2,180/mo (currently $2,095)."}, {id: 18f2b, from: "City Library <no-reply@library.example>", subject: Hold ready, snippet: "Your hold is available until Aug 9."}, {id: 18f2c, from: "Trailhead <news@trailhead.example>", subject: Summer sale, snippet: "Up to 40% off"}]}]
  answer: "Two of your three unread emails need action:\n\n1. **Lease renewal** from Harbor Lofts: sign by August 14. Rent goes up $85 to $2,180 a month.\n2. **Library hold**: pick it up by August 9.\n\nThe other is a Trailhead promotion."
  wrong: ["$2,180", "$2,380"]
- ask: What are the top Sentry errors today?
  calls:
    - [sentry_search_issues, {project: web, period: 24h, sort: freq}, [{shortId: WEB-3F1, title: "TypeError: Cannot read properties of undefined (reading 'price')", count: "1843", userCount: 412, firstRelease: "5.2.0", status: unresolved}, {shortId: WEB-2A9, title: ChunkLoadError, count: "377", userCount: 251, firstRelease: "4.9.3", status: unresolved}, {shortId: WEB-1C4, title: ResizeObserver loop limit exceeded, count: "96", userCount: 40, status: ignored}]]
  answer: "| Issue | Error | Events | Users |\n|---|---|---|---|\n| WEB-3F1 | TypeError reading `price` | 1,843 | 412 |\n| WEB-2A9 | ChunkLoadError | 377 | 251 |\n| WEB-1C4 | ResizeObserver loop (ignored) | 96 | 40 |\n\nI'd start with WEB-3F1. It first appeared in 5.2.0 and makes up about 80% of these events."
- ask: What's the notice period in the Brightmoor contract?
  calls:
    - [search_contracts, {query: Brightmoor termination notice}, {chunks: [{file: Brightmoor_MSA.pdf, page: 11, text: "12.2 This Agreement renews automatically for successive one-year terms unless either party gives written notice at least ninety (90) days before the end of the then-current term. 12.3 Either party may terminate for material breach not cured within thirty (30) days of notice."}]}]
  answer: "To stop the automatic one-year renewal, you need to give **90 days' written notice** before the term ends (§12.2, p. 11). Separately, either side can terminate for a material breach that isn't cured within 30 days (§12.3)."
  wrong: ["90 days' written", "60 days' written"]
- ask: Why is this query slow? select * from events where account_id = 991 order by created_at desc limit 50
  calls:
    - [pg_explain, {analyze: true, query: "select * from events where account_id = 991 order by created_at desc limit 50"}, "Limit (actual time=2841.102..2841.119 rows=50 loops=1)\n  -> Sort (actual time=2841.100..2841.110 rows=50 loops=1)\n     Sort Key: created_at DESC\n     -> Seq Scan on events (actual time=0.041..2836.774 rows=3120 loops=1)\n        Filter: (account_id = 991)\n        Rows Removed by Filter: 8412877\nPlanning Time: 0.142 ms\nExecution Time: 2841.160 ms"]
  answer: "Postgres scans the whole table, discarding about 8.4 million rows to find 3,120 matches. That accounts for nearly all of the 2.8 seconds. This index covers both the filter and the sort:\n\n```sql\nCREATE INDEX CONCURRENTLY events_account_created_idx\n  ON events (account_id, created_at DESC);\n```"
- ask: Remind me to call the vet tomorrow at 9.
  calls:
    - [create_reminder, {title: Call the vet, due: "2026-09-02T09:00:00+01:00"}, {id: rem_80c1f2, title: Call the vet, due: "2026-09-02T09:00:00+01:00", list: Personal, completed: false, priority: none, alerts: [{offset_minutes: 0}], created_at: "2026-09-01T18:22:41+01:00"}]
  answer: "Done. I'll remind you to call the vet tomorrow, September 2, at 9:00 AM."
- ask: Which deals are closing this month?
  calls:
    - [salesforce_query, {soql: "SELECT Name, Amount, StageName, CloseDate, Probability FROM Opportunity WHERE CloseDate = THIS_MONTH"}, {totalSize: 3, done: true, records: [{Name: Norvale Logistics, Amount: 84000, StageName: Negotiation, CloseDate: "2026-10-16", Probability: 75}, {Name: Pinecrest Dental, Amount: 18500, StageName: Proposal, CloseDate: "2026-10-23", Probability: 40}, {Name: Ottermill Foods, Amount: 46000, StageName: Contract Sent, CloseDate: "2026-10-30", Probability: 90}]}]
  answer: "Three deals worth **$148,500** ($111,800 weighted by probability):\n\n- **Norvale Logistics**: $84K, Negotiation, Oct 16\n- **Pinecrest Dental**: $18.5K, Proposal, Oct 23\n- **Ottermill Foods**: $46K, Contract Sent, Oct 30"
  wrong: ["Pinecrest Dental", "Lakeshore Dental"]
- ask: Check our npm dependencies for vulnerabilities.
  calls:
    - [bash, {command: npm audit}, "# npm audit report\n\nbraces  <3.0.3\nSeverity: high\nUncontrolled resource consumption in braces - GHSA-grv7-fg5c-xmjg\nfix available via `npm audit fix`\n\nmicromatch  <4.0.8\nSeverity: moderate\nRegular Expression Denial of Service (ReDoS) in micromatch - GHSA-952p-6rrq-rcjv\nfix available via `npm audit fix`\n\n2 vulnerabilities (1 moderate, 1 high)"]
  answer: "The audit found two:\n\n- **braces** (high): uncontrolled resource consumption, fixed in 3.0.3\n- **micromatch** (moderate): ReDoS, fixed in 4.0.8\n\n`npm audit fix` resolves both, with no need for `--force`."
- ask: Why is my phone bill higher this month?
  calls:
    - [get_bills, {last: 2}, {bills: [{period: "2026-05", total: 65.00, lines: [{desc: Unlimited Plus, amount: 60.00}, {desc: Taxes and fees, amount: 5.00}]}, {period: "2026-06", total: 103.20, due: "2026-07-08", lines: [{desc: Unlimited Plus, amount: 60.00}, {desc: "Travel Pass Canada x3 days", amount: 36.00}, {desc: Taxes and fees, amount: 7.20}]}], autopay: true}]
  answer: "Your June bill is $103.20, which is **$38.20 more** than May. Three days of Travel Pass in Canada added $36 ($12 a day), and taxes and fees rose by $2.20. Your plan is still $60. The bill is due July 8, and autopay is on."
- ask: How long is the drive to Asheville?
  calls:
    - [maps_directions, {origin: "Charlotte, NC", destination: "Asheville, NC"}, {status: OK, routes: [{summary: "US-74 W and I-26 W", distance_meters: 197950, duration_seconds: 7680, duration_in_traffic_seconds: 8460, tolls: false}, {summary: "US-321 N and I-40 W", distance_meters: 209200, duration_seconds: 7980, duration_in_traffic_seconds: 8940, tolls: false}]}]
  answer: "About **2 hours 21 minutes** from Charlotte in current traffic, via US-74 W and I-26 W (123 miles, no tolls). Going by I-40 takes 8 minutes longer."
- ask: Profile customers.csv for me.
  calls:
    - [python, {code: "df=pd.read_csv('customers.csv'); df.info(); print('dupes', df.duplicated().sum())"}, "RangeIndex: 8200 entries, 0 to 8199\nData columns (total 5 columns):\n #  Column       Non-Null Count  Dtype\n 0  customer_id  8200 non-null   int64\n 1  email        8036 non-null   object\n 2  signup_date  8200 non-null   object\n 3  country      7380 non-null   object\n 4  ltv          8200 non-null   float64\nmemory usage: 320.4+ KB\ndupes 37"]
  answer: "The file has **8,200 rows and 5 columns**. Things to clean up:\n\n- `country` is missing in 820 rows (10%)\n- `email` is missing in 164 rows (2%)\n- 37 rows are exact duplicates\n- `signup_date` loaded as text, so parse it with `pd.to_datetime`"
  wrong: ["37 rows", "73 rows"]
- ask: Who's on call for payments?
  calls:
    - [pagerduty_list_oncalls, {policy: Payments}, {oncalls: [{escalation_level: 1, user: {id: PX41A, summary: Ilse Varnholt}, start: "2026-03-02T09:00:00Z", end: "2026-03-09T09:00:00Z"}, {escalation_level: 2, user: {id: PX77C, summary: Teo Marrowby}, start: "2026-03-02T09:00:00Z", end: "2026-03-16T09:00:00Z"}], more: false}]
  answer: "**Ilse Varnholt** is primary until Monday, March 9 at 09:00 UTC. Teo Marrowby is the backup, through March 16."
  wrong: ["Ilse Varnholt", "Nadia Corwell"]
- ask: Find the original LoRA paper and give me the gist.
  calls:
    - [arxiv_search, {query: LoRA low-rank adaptation}, {entries: [{id: "2106.09685", title: "LoRA: Low-Rank Adaptation of Large Language Models", published: "2021-06-17", category: cs.CL, summary: "We propose LoRA, which freezes the pre-trained model weights and injects trainable rank decomposition matrices into each layer. Compared to GPT-3 175B fine-tuned with Adam, LoRA can reduce the number of trainable parameters by 10,000 times and the GPU memory requirement by 3 times, with on-par or better quality and no additional inference latency."}]}]
  answer: "It's [LoRA: Low-Rank Adaptation of Large Language Models](https://arxiv.org/abs/2106.09685) (June 2021). The idea is to freeze the model and train small low-rank matrices in each layer. On GPT-3 175B, that means **10,000× fewer trainable parameters** and 3× less GPU memory, with comparable quality and no extra inference latency."
- ask: Fix the type error in the build.
  calls:
    - [bash, {command: "npx tsc --noEmit"}, "src/components/Avatar.tsx:18:22 - error TS18048: 'user.name' is possibly 'undefined'.\n\n18     const initial = user.name.charAt(0);\n                       ~~~~~~~~~\n\nFound 1 error in src/components/Avatar.tsx:18"]
    - [edit_file, {path: src/components/Avatar.tsx, old: "user.name.charAt(0)", new: "user.name?.charAt(0) ?? '?'"}, "The file src/components/Avatar.tsx has been updated. Snippet of the edited file:\n17  export function Avatar({ user }: Props) {\n18    const initial = user.name?.charAt(0) ?? '?';\n19    return <span className=\"avatar\">{initial}</span>;\n20  }"]
    - [bash, {command: "npm run build"}, "> web@0.4.0 build\n> tsc && vite build\n\nvite v5.4.8 building for production...\n✓ 214 modules transformed.\ndist/index.html  0.46 kB │ gzip: 0.30 kB\ndist/assets/index-B7x1.js  188.20 kB │ gzip: 60.11 kB\n✓ built in 2.37s"]
  answer: "Fixed, and the build passes. `user.name` can be undefined, so line 18 of `Avatar.tsx` now falls back to a question mark:\n\n```ts\nconst initial = user.name?.charAt(0) ?? '?';\n```"
- ask: Do we have enough of SKU BR-1040 for an order of 500?
  calls:
    - [inventory_lookup, {sku: BR-1040}, {sku: BR-1040, name: Steel shelf bracket, locations: [{warehouse: Reno, on_hand: 340, reserved: 60}, {warehouse: Columbus, on_hand: 195, reserved: 25}], inbound: [{po: PO-20931, qty: 600, eta: "2026-04-21", warehouse: Reno}], uom: each}]
  answer: "Not yet. You have **450 available** after reservations (280 in Reno, 170 in Columbus), so you're 50 short. Another 600 are due in Reno on April 21 under PO-20931, so you could ship in two parts or wait for those."
  wrong: ["April 21", "April 12"]
- ask: Play something mellow.
  calls:
    - [spotify_play, {query: mellow, type: playlist}, {is_playing: true, device: {name: Kitchen speaker, type: Speaker, volume_percent: 35}, context: {type: playlist, name: Slow Sunday, total_tracks: 82}, item: {name: Paper Lanterns, artists: [{name: The Low Orchards}], duration_ms: 224000}, shuffle_state: false}]
  answer: "Playing **Slow Sunday** on the kitchen speaker, starting with \"Paper Lanterns\" by The Low Orchards."
- ask: What drove our AWS bill up last month?
  calls:
    - [aws_cost_explorer, {group_by: SERVICE, months: 2}, {ResultsByTime: [{Start: "2026-07-01", Groups: {EC2: "4210.55", RDS: "1880.10", S3: "612.40", NATGateway: "301.22"}}, {Start: "2026-08-01", Groups: {EC2: "4302.18", RDS: "1880.10", S3: "640.93", NATGateway: "1544.87"}}], Unit: USD, Estimated: false}]
  answer: "**NAT Gateway.** It jumped from $301 to $1,545, about 91% of the $1,364 increase between July and August. EC2 rose $92, S3 rose $29 and RDS was flat.\n\nCheck for new traffic leaving your private subnets. If it's going to S3, a gateway endpoint would avoid the charge."
- ask: How many vacation days do I have left?
  calls:
    - [hr_get_balance, {employee: me}, {employee_id: E-20418, year: 2026, balances: [{type: vacation, entitlement: 25, carried_over: 3, taken: 14.5, scheduled: 5, remaining: 8.5, unit: days}, {type: sick, taken: 2, unit: days}], carryover_cap: 5, as_of: "2026-09-14"}]
  answer: "You have **8.5 days** left to book. You started with 28 (25 plus 3 carried over), have taken 14.5 and have 5 scheduled. Only 5 can roll into next year, so use at least 3.5 more in 2026."
  wrong: ["8.5 days", "11.5 days"]
- ask: Check whether the signup form validates bad emails on my dev server.
  calls:
    - [browser_fill_and_submit, {url: "http://localhost:3000/signup", email: not-an-email}, "- Page URL: http://localhost:3000/signup\n- Page Title: Create account\n- Snapshot:\n  - heading \"Create your account\" [level=1]\n  - textbox \"Email\" [invalid] [ref=e12]: not-an-email\n  - alert: Enter a valid email address\n  - button \"Sign up\" [disabled] [ref=e18]\n- Network requests: none"]
  answer: "It does. Entering `not-an-email` shows \"Enter a valid email address\" and disables the **Sign up** button, and no request is sent. That only covers the client side; I didn't test the server's validation."
- ask: What's the status of my insurance claim?
  calls:
    - [get_claim, {customer: current}, {claim_id: CLM-2026-044817, type: auto_glass, status: approved, filed: "2026-05-02", estimate: 1140.00, deductible: 250.00, payout: 890.00, payment: {method: ACH, status: scheduled, date: "2026-05-13", account_last4: "6032"}}]
  answer: "Good news: your auto glass claim CLM-2026-044817 is **approved**. You'll receive **$890** ($1,140 less your $250 deductible). The transfer to your account ending in 6032 is scheduled for May 13."
  wrong: ["ending in 6032", "ending in 6302"]
- ask: ¿A qué hora sale el próximo tren a Sevilla?
  calls:
    - [buscar_trenes, {origen: Madrid, destino: Sevilla}, {fecha: "2026-06-12", trenes: [{servicio: AVE 02140, salida: "14:00", llegada: "16:38", precio_eur: 62.35, plazas: 18}, {servicio: AVE 02160, salida: "16:00", llegada: "18:41", precio_eur: 48.90, plazas: 74}], estacion: Puerta de Atocha}]
  answer: "El próximo sale de Atocha a las **14:00** y llega a las 16:38. Cuesta 62,35 € y quedan 18 plazas. Si puedes esperar, el de las 16:00 cuesta 48,90 €, es decir, 13,45 € menos."
- ask: What's our API latency been like over the last hour?
  calls:
    - [prometheus_query, {query: "api:latency_p95_seconds:1h"}, {status: success, data: {resultType: vector, result: [{metric: {route: /search}, value: [1773140400, "1.2840"]}, {metric: {route: /cart}, value: [1773140400, "0.2113"]}, {metric: {route: /login}, value: [1773140400, "0.0874"]}]}}]
  answer: "p95 over the last hour:\n\n- `/search`: **1.28 s**\n- `/cart`: 211 ms\n- `/login`: 87 ms\n\n`/search` stands out, at about six times slower than `/cart`."
  wrong: ["211 ms", "410 ms"]
- ask: Scale my pancake recipe to serve 10.
  calls:
    - [notes_search, {query: pancakes}, {notes: [{id: n_551, title: Buttermilk pancakes, folder: Recipes, modified: "2025-11-02", body: "Serves 4. 240 g flour, 2 eggs, 400 ml buttermilk, 30 g sugar, 2 tsp baking powder, 50 g melted butter. Rest batter 10 min. Medium heat, 2 min a side."}]}]
  answer: "Your recipe serves 4, so multiply by 2.5:\n\n- 600 g flour\n- 5 eggs\n- 1 litre buttermilk\n- 75 g sugar\n- 5 tsp baking powder\n- 125 g melted butter\n\nThe timing stays the same: rest 10 minutes, then 2 minutes a side."
- ask: Why did the nightly DAG fail?
  calls:
    - [airflow_get_task_logs, {dag_id: nightly_etl, state: failed}, "[2026-02-11 02:14:07 UTC] {taskinstance.py:2612} INFO - Starting attempt 3 of 3 task_id=load_orders\n[2026-02-11 02:14:09 UTC] {sql.py:470} INFO - Running COPY into staging.orders\n[2026-02-11 02:14:31 UTC] {taskinstance.py:2905} ERROR - psycopg2.errors.StringDataRightTruncation: value too long for type character varying(32)\nCONTEXT: COPY orders, line 48211, column promo_code\nMarking task as FAILED."]
  answer: "`load_orders` failed on its third and last attempt at 02:14 UTC. Line 48,211 of the input has a `promo_code` longer than the 32 characters `staging.orders` allows. Widen the column or fix that row, then clear the task to rerun it."
  wrong: ["02:14 UTC", "04:12 UTC"]
- ask: How did I sleep this week?
  calls:
    - [health_get_sleep, {days: 5}, {source: watch, goal_minutes: 450, nights: [{date: "2026-03-02", asleep_minutes: 412, score: 78}, {date: "2026-03-03", asleep_minutes: 455, score: 85}, {date: "2026-03-04", asleep_minutes: 338, score: 61}, {date: "2026-03-05", asleep_minutes: 430, score: 80}, {date: "2026-03-06", asleep_minutes: 465, score: 88}]}]
  answer: "You averaged **7 hours** over five nights, half an hour short of your goal, which you hit twice. Wednesday was the roughest (5h 38m, score 61) and Friday the best (7h 45m, score 88)."
- ask: What are the rate limits on the Parcelry API?
  calls:
    - [fetch, {url: "https://docs.parcelry.example/limits"}, "# Rate limits\nLimits apply per API key.\n\n| Plan | Requests/min | Burst |\n| Free | 60 | 10 |\n| Growth | 600 | 100 |\n| Enterprise | 3000 | 500 |\n\nExceeding a limit returns 429 with a Retry-After header in seconds. Batch endpoints count as one request and accept up to 250 shipments."]
  answer: "Limits are per API key: **60 requests a minute** on Free, **600** on Growth and **3,000** on Enterprise. Go over and you get a 429 with a `Retry-After` header. A batch call takes up to 250 shipments and counts as a single request."
  wrong: ["up to 250 shipments", "up to 1,000 shipments"]
- ask: Move my 1:1 with Corin to Thursday at 2.
  calls:
    - [update_event, {query: "1:1 Corin", start: "2026-05-21T14:00:00-07:00"}, {id: 7hq2k0, status: confirmed, summary: "1:1 Corin", start: {dateTime: "2026-05-21T14:00:00-07:00", timeZone: America/Los_Angeles}, end: {dateTime: "2026-05-21T14:30:00-07:00"}, attendees: [{email: corin@fernway.example, responseStatus: needsAction}], sendUpdates: all}]
  answer: "Moved to **Thursday, May 21, 2:00–2:30 PM PT**. Corin has been sent the update but hasn't responded yet."
  wrong: ["hasn't responded yet", "has already accepted"]
- ask: What's our test coverage like?
  calls:
    - [bash, {command: "go test -cover ./..."}, "ok  \texample.com/shop/api\t0.412s\tcoverage: 81.3% of statements\nok  \texample.com/shop/cart\t0.088s\tcoverage: 94.0% of statements\nok  \texample.com/shop/store\t1.930s\tcoverage: 47.6% of statements\n?   \texample.com/shop/cmd/server\t[no test files]"]
  answer: "All three tested packages pass. Coverage is 94% for `cart`, 81.3% for `api` and only **47.6% for `store`**, which is where I'd add tests first. `cmd/server` has no tests."
- ask: Find a hotel in Kyoto under $200 a night for Nov 3-6.
  calls:
    - [search_hotels, {city: Kyoto, checkin: "2026-11-03", checkout: "2026-11-06", max_nightly: 200}, {currency: USD, taxes_included: true, results: [{name: Kamo Riverside Inn, nightly: 142, rating: 8.9, reviews: 1204, area: Gion, free_cancellation: true}, {name: Hotel Tsubaki, nightly: 118, rating: 8.3, reviews: 3310, area: Kyoto Station, free_cancellation: false}]}]
  answer: "Two options for your 3 nights, taxes included:\n\n- **Kamo Riverside Inn** (Gion): $142 a night, $426 total, rated 8.9, free cancellation\n- **Hotel Tsubaki** (Kyoto Station): $118 a night, $354 total, rated 8.3, no free cancellation\n\nI'd pay the extra $72 for Kamo's better rating and flexibility."
  wrong: ["rated 8.9", "rated 9.6"]
- ask: I can't log in to my account.
  calls:
    - [get_account_status, {user: current}, {user_id: u_90412, locked: true, lock_reason: too_many_attempts, failed_attempts: 5, locked_at: "2026-01-20T10:12:00Z", mfa_enabled: true, email_masked: "r***@mail.example", plan: standard, verified_session: true}]
    - [send_password_reset, {user_id: u_90412}, {sent: true, channel: email, to: "r***@mail.example", expires_in_seconds: 1800, unlocks_on_reset: true, message_id: msg_01JH7Q2V9X, template: password_reset_v3, queued_at: "2026-01-20T10:20:04Z"}]
  answer: "Your account was locked after 5 failed sign-in attempts. I've sent a reset link to r***@mail.example. It's good for 30 minutes, and setting a new password will unlock the account. Keep your two-factor code handy for signing in."
- ask: What colours and font does the primary button use in Figma?
  calls:
    - [figma_get_node, {node_id: "412:88"}, {id: "412:88", name: Button/Primary, type: COMPONENT, fills: [{type: SOLID, hex: "#2F5BEA"}], cornerRadius: 8, paddingLeft: 20, paddingTop: 12, children: [{type: TEXT, fills: [{hex: "#FFFFFF"}], style: {fontFamily: Inter, fontWeight: 600, fontSize: 15, lineHeightPx: 20}}]}]
  answer: "The background is `#2F5BEA` with white text, set in **Inter Semibold (600)** at 15px with a 20px line height. The corner radius is 8px."
  wrong: ["#2F5BEA", "#3A6FF0"]
- ask: Which invoices are overdue?
  calls:
    - [quickbooks_aging, {status: overdue}, {as_of: "2026-06-30", currency: GBP, invoices: [{number: INV-1043, customer: Halden Studio, balance: 2400.00, due: "2026-05-15"}, {number: INV-1058, customer: Wren & Co, balance: 875.50, due: "2026-06-10"}, {number: INV-1061, customer: Halden Studio, balance: 1200.00, due: "2026-06-22"}]}]
  answer: "Three invoices, totalling **£4,475.50**:\n\n| Invoice | Customer | Balance | Days late |\n|---|---|---|---|\n| INV-1043 | Halden Studio | £2,400.00 | 46 |\n| INV-1058 | Wren & Co | £875.50 | 20 |\n| INV-1061 | Halden Studio | £1,200.00 | 8 |\n\nHalden Studio owes £3,600 of that, so I'd chase them first."
- ask: How tall is Mount Kilimanjaro and when was it first climbed?
  calls:
    - [wikipedia_summary, {title: Mount Kilimanjaro}, {title: Mount Kilimanjaro, lang: en, extract: "Mount Kilimanjaro is a dormant volcano in Tanzania. It is the highest mountain in Africa at 5,895 m (19,341 ft) above sea level. It has three volcanic cones: Kibo, Mawenzi and Shira. The first recorded ascent of the summit was on 6 October 1889."}]
  answer: "Kilimanjaro is **5,895 m (19,341 ft)** tall, the highest mountain in Africa. The first recorded ascent was on October 6, 1889."
  wrong: ["1889", "1898"]
- ask: Which containers are running?
  calls:
    - [docker_ps, {all: true}, "CONTAINER ID   IMAGE            STATUS                     PORTS                    NAMES\n3fa91c0e22b1   postgres:16      Up 3 days (healthy)        0.0.0.0:5433->5432/tcp   db\n88d20be7a4c3   redis:7-alpine   Up 3 days                  6379/tcp                 cache\nc71e5590fd02   shop-worker      Exited (1) 2 hours ago                              worker"]
  answer: "Two are running, both up for 3 days: **db** (Postgres 16, healthy, on host port 5433) and **cache** (Redis 7, no published port).\n\n**worker** exited with code 1 two hours ago. `docker logs worker` should show why."
- ask: Add oat milk, lemons and rice to my shopping list.
  calls:
    - [list_add_items, {list: Shopping, items: [oat milk, lemons, rice]}, {list_id: l_204, name: Shopping, added: [{id: i_91, text: oat milk}, {id: i_92, text: rice}], skipped: [{text: lemons, reason: already_on_list}], open_items: 11, shared: true, updated_at: "2026-02-07T11:03:19Z"}]
  answer: "Added oat milk and rice. Lemons were already there, so your list now has 11 items."
  wrong: ["11 items", "14 items"]
- ask: Where do users drop off in onboarding?
  calls:
    - [posthog_funnel, {name: onboarding, days: 30}, {result: [{order: 0, name: signed_up, count: 5000}, {order: 1, name: verified_email, count: 4150}, {order: 2, name: created_project, count: 1826}, {order: 3, name: invited_teammate, count: 1187}], is_cached: true, window_days: 14}]
  answer: "The biggest drop comes **between verifying email and creating a project**, where you lose 2,324 people (56%).\n\n| Step | Users | From previous step |\n|---|---|---|\n| Signed up | 5,000 | – |\n| Verified email | 4,150 | 83% |\n| Created project | 1,826 | 44% |\n| Invited teammate | 1,187 | 65% |\n\nOverall, 23.7% finish."
- ask: Is my flight LH431 on time?
  calls:
    - [flight_status, {flight: LH431}, {flight: LH431, status: delayed, departure: {airport: ORD, terminal: "1", gate: B17, scheduled: "2026-08-19T16:05:00-05:00", estimated: "2026-08-19T17:20:00-05:00"}, arrival: {airport: FRA, estimated: "2026-08-20T08:35:00+02:00"}, reason: late inbound aircraft}]
  answer: "No, it's **delayed 75 minutes** because the inbound plane is late. It now leaves Chicago O'Hare at 5:20 PM from Terminal 1, gate B17, and lands in Frankfurt at 8:35 AM local time the next day."
  wrong: ["gate B17", "gate C22"]
- ask: What did we decide about the queue in the architecture review?
  calls:
    - [notion_search, {query: architecture review queue}, {results: [{id: 9be1c0, title: "ADR-017: Job queue", last_edited: "2026-04-08", text: "Status: Accepted. We will use SQS rather than self-hosted Kafka. Peak load is about 400 msg/s and nobody owns broker operations. Revisit if we need replay or exceed 5k msg/s. Migration owner: Platform team, target Q3."}]}]
  answer: "You chose **SQS over self-hosted Kafka** (ADR-017, accepted). Peak load is only around 400 messages a second, and no one owns running brokers. The Platform team is aiming to migrate in Q3, and you'll revisit if you need replay or pass 5,000 messages a second."
- ask: Commit this and push it.
  calls:
    - [bash, {command: "git commit -am 'Retry uploads on timeout' && git push -u origin HEAD"}, "[fix/upload-retry 6c2e9ab] Retry uploads on timeout\n 3 files changed, 41 insertions(+), 9 deletions(-)\nEnumerating objects: 13, done.\nWriting objects: 100% (7/7), 1.12 KiB | 1.12 MiB/s, done.\nTo github.com:fernway/uploader.git\n * [new branch]      HEAD -> fix/upload-retry\nbranch 'fix/upload-retry' set up to track 'origin/fix/upload-retry'."]
  answer: "Committed as `6c2e9ab` (\"Retry uploads on timeout\", 3 files, +41/−9) and pushed to a new remote branch, `fix/upload-retry`."
  wrong: ["6c2e9ab", "8d41f7c"]
- ask: How's my portfolio doing today?
  calls:
    - [get_positions, {account: brokerage}, {as_of: "2026-02-26T20:15:00Z", cash: 1250.00, positions: [{symbol: VTI, qty: 40, price: 301.50, day_change: -2.10}, {symbol: BND, qty: 100, price: 73.40, day_change: 0.15}], currency: USD, delayed_minutes: 15}]
  answer: "You're down **$69** today (about 0.3%), at $20,650 including $1,250 in cash. VTI lost $84 and is worth $12,060, while BND gained $15 and is worth $7,340. Prices are delayed 15 minutes."
- ask: Cancel my subscription.
  calls:
    - [cancel_subscription, {at_period_end: true}, {id: sub_77Hq1, plan: Premium Monthly, price: 14.99, status: active, cancel_at_period_end: true, current_period_end: "2026-10-27", data_retention_days: 90, confirmation_email_sent: true, refund: null}]
  answer: "I've cancelled your Premium Monthly subscription, and you won't be charged again. You keep access until **October 27, 2026**, and your data is retained for 90 days. A confirmation email is on its way."
  wrong: ["A confirmation email is on its way.", "A refund of $7.50 is on its way."]
- ask: When does the cert on our staging host expire?
  calls:
    - [cert_inventory_get, {name: staging}, {common_name: staging.fernway.example, issuer: "Let's Encrypt R11", not_before: "2026-01-14T06:10:00Z", not_after: "2026-04-14T06:09:59Z", days_remaining: 12, auto_renew: true, last_renewal: {result: failed, error: "DNS-01 challenge: TXT record not found"}}]
  answer: "It expires on **April 14, 2026**, in 12 days. Auto-renew is on, but the last attempt failed because the DNS-01 TXT record wasn't found, so that needs fixing before then."
- ask: Evaluate the churn model on the holdout set.
  calls:
    - [python, {code: "evaluate(model, X_test, y_test)"}, "              precision    recall  f1-score   support\n\n      stayed       0.92      0.96      0.94      1700\n     churned       0.70      0.53      0.60       300\n\n    accuracy                           0.90      2000\n\nconfusion: [[1632, 68], [141, 159]]\nroc_auc: 0.8734"]
  answer: "The model ranks customers well (**AUC 0.87**) but catches only **53% of churners**, 159 of 300. When it does flag someone, it's right 70% of the time.\n\nThe 90% accuracy flatters it, since always predicting \"stayed\" would score 85%. If missed churners are costly, try lowering the threshold to 0.35."
- ask: My dishwasher shows E24. What do I do?
  calls:
    - [search_manuals, {query: E24}, {passages: [{manual: DW-600 User Guide, page: 42, score: 0.88, text: "E24: Appliance does not drain. Switch off and unplug. Clean the filter unit. Check the drain hose for kinks. Remove the pump cover and check for foreign objects (risk of cuts). If the error persists, contact service on 0800 555 0142."}]}]
  answer: "E24 means it isn't draining. From page 42 of the manual:\n\n1. Switch it off and unplug it.\n2. Clean the filter.\n3. Check the drain hose for kinks.\n4. Take off the pump cover and clear any debris, watching for sharp bits.\n\nIf the code comes back, call service on 0800 555 0142."
  wrong: ["0800 555 0142", "0800 555 0199"]
- ask: What's left in the current sprint?
  calls:
    - [jira_search, {jql: "sprint in openSprints() AND statusCategory != Done"}, {total: 3, maxResults: 50, issues: [{key: MOB-771, summary: Offline mode banner, status: In Review, points: 3, assignee: Yusra}, {key: MOB-780, summary: Crash on rotate, status: In Progress, points: 5, assignee: Pell}, {key: MOB-784, summary: Update push SDK, status: Blocked, points: 2, assignee: null}]}]
  answer: "Three issues, 10 points in all:\n\n- **MOB-771** Offline mode banner: in review (Yusra, 3 pts)\n- **MOB-780** Crash on rotate: in progress (Pell, 5 pts)\n- **MOB-784** Update push SDK: blocked (unassigned, 2 pts)"
  wrong: ["SDK: blocked", "SDK: done"]
- ask: What time is 4pm Berlin on March 17 for the New York and Singapore teams?
  calls:
    - [convert_time, {time: "2026-03-17T16:00", from: Europe/Berlin, to: [America/New_York, Asia/Singapore]}, {source: {timezone: Europe/Berlin, datetime: "2026-03-17T16:00:00+01:00", is_dst: false}, targets: [{timezone: America/New_York, datetime: "2026-03-17T11:00:00-04:00", is_dst: true}, {timezone: Asia/Singapore, datetime: "2026-03-17T23:00:00+08:00", is_dst: false}]}]
  answer: "That's **11 AM in New York** and **11 PM in Singapore**. New York is only 5 hours behind Berlin that week instead of the usual 6, because the US has already changed its clocks."
- ask: Did the dbt run succeed?
  calls:
    - [dbt_run_results, {job: prod_daily}, "06:00:12 Running with dbt=1.8.7\n06:00:15 Found 64 models, 118 data tests, 9 sources\n06:07:48 WARN 23 not_null_orders_shipping_zip [WARN 23 in 1.02s]\n06:08:02 Finished running 64 models, 118 data tests in 0 hours 7 minutes and 47.10 seconds\n06:08:02 Done. PASS=181 WARN=1 ERROR=0 SKIP=0 TOTAL=182"]
  answer: "Yes. All 64 models built in just under 8 minutes, and 117 of 118 tests passed. The other one only warned: 23 orders have a null `shipping_zip`."
- ask: Find a pharmacy near me that's open now.
  calls:
    - [places_nearby, {type: pharmacy, open_now: true}, {status: OK, results: [{name: Elmgate Pharmacy, address: 212 Elm Ave, distance_m: 450, closes: "21:00", rating: 4.6, phone: "555-0134"}, {name: NightOwl Drugs, address: 9 Depot Rd, distance_m: 2300, open_24h: true, rating: 3.9}]}]
  answer: "The closest is **Elmgate Pharmacy** at 212 Elm Ave, 450 m away and open until 9 PM. If you can't make that, NightOwl Drugs (9 Depot Rd, 2.3 km) is open 24 hours."
  wrong: ["until 9 PM", "until 10 PM"]
- ask: Summarize the risks in Corvane's latest annual report.
  calls:
    - [filing_search, {company: Corvane, section: risk factors}, {form: 10-K, fiscal_year: 2025, passages: [{page: 18, text: "Our two largest customers accounted for 27% and 14% of net revenue."}, {page: 21, text: "We had $1,350 million of indebtedness, of which $400 million matures in March 2027."}, {page: 23, text: "Substantially all of our wafers are supplied by a single foundry in Taiwan."}]}]
  answer: "Three risks stand out in the FY2025 10-K:\n\n- **Customer concentration:** two customers bring in 41% of revenue (p. 18).\n- **Debt:** $1.35 billion, with $400M due in March 2027 (p. 21).\n- **Supply:** nearly all wafers come from one Taiwanese foundry (p. 23)."
- ask: Is the new-search flag on in production?
  calls:
    - [get_feature_flag, {key: new-search}, {key: new-search, kind: boolean, environments: {production: {enabled: true, rollout: {"true": 25000, "false": 75000}, weight_scale: 100000, targets: [{segment: employees, value: true}], lastModified: "2026-05-06T13:40:00Z"}, staging: {enabled: true, fallthrough: true}}}]
  answer: "Partly. In production it's on for all employees and **25% of other users**, last changed on May 6. It's fully on in staging."
- ask: Tidy my Downloads folder by file type.
  calls:
    - [organize_directory, {path: ~/Downloads, by: type}, {dry_run: false, moved: {Documents: 48, Images: 131, Archives: 17, Installers: 9}, skipped: [{name: video.mp4.crdownload, reason: in_use}], created_dirs: [Documents, Images, Archives, Installers], deleted: 0, elapsed_ms: 842}]
  answer: "I sorted 205 files into four folders: Images (131), Documents (48), Archives (17) and Installers (9). I left `video.mp4.crdownload` alone because it's in use. Nothing was deleted."
  wrong: ["205 files", "250 files"]
- ask: Benchmark the new parser against the old one.
  calls:
    - [bash, {command: "hyperfine './old big.json' './new big.json'"}, "Benchmark 1: ./old big.json\n  Time (mean ± σ):     1.842 s ±  0.031 s\n  Range (min … max):   1.801 s …  1.903 s    10 runs\nBenchmark 2: ./new big.json\n  Time (mean ± σ):     612.4 ms ±   9.8 ms\n  Range (min … max):   598.0 ms … 629.7 ms    10 runs\nSummary\n  ./new big.json ran 3.01 ± 0.07 times faster than ./old big.json"]
  answer: "The new parser is **about 3× faster** on `big.json`: 0.61 s against 1.84 s, averaged over 10 runs each. That's a 67% cut in time, well beyond the run-to-run noise."
- ask: Can I get an appointment with a physio next week?
  calls:
    - [clinic_availability, {specialty: physiotherapy, week: "2026-09-21"}, {clinic: Northside Health, slots: [{provider: Anwen Tolliver, start: "2026-09-22T08:40", minutes: 40}, {provider: Anwen Tolliver, start: "2026-09-24T16:20", minutes: 40}, {provider: Joss Kemmerly, start: "2026-09-25T11:00", minutes: 40}], copay_usd: 30, referral_required: false}]
  answer: "Yes, Northside Health has three 40-minute openings:\n\n- Tue, Sep 22 at 8:40 AM with Anwen Tolliver\n- Thu, Sep 24 at 4:20 PM with Anwen Tolliver\n- Fri, Sep 25 at 11:00 AM with Joss Kemmerly\n\nYour copay is $30 and you don't need a referral. Which should I book?"
- ask: What are support tickets mostly about this week?
  calls:
    - [zendesk_ticket_stats, {group_by: tag, period: this_week}, {total: 320, previous_total: 256, groups: [{tag: login, count: 128, previous: 58}, {tag: billing, count: 80, previous: 84}, {tag: shipping, count: 64, previous: 70}, {tag: other, count: 48, previous: 44}], median_first_reply_min: 52}]
  answer: "**Login problems.** They account for 128 of 320 tickets (40%), more than double last week's 58. Billing (80) and shipping (64) both dipped slightly, so login explains the 25% rise in overall volume."
  wrong: ["last week's 58", "last week's 39"]
- ask: Email Maren that the draft will be a day late.
  calls:
    - [send_email, {to: maren@fernway.example, subject: Draft timing, body: "Hi Maren, the draft will be a day late. Sorry for the delay."}, {id: 19a0c44e7b21, threadId: 19a0c44e7b21, labelIds: [SENT], to: [maren@fernway.example], subject: Draft timing, date: "2026-03-24T17:08:33Z", sizeEstimate: 612, historyId: "884120", attachments: []}]
  answer: "Sent to maren@fernway.example with the subject \"Draft timing\":\n\n> Hi Maren, the draft will be a day late. Sorry for the delay."
- ask: What's the schema of the subscriptions table?
  calls:
    - [supabase_describe_table, {table: subscriptions}, {schema: public, rls_enabled: false, live_rows_estimate: 18342, columns: [{name: id, type: uuid, primary: true}, {name: user_id, type: uuid, references: auth.users.id}, {name: plan, type: text, nullable: false}, {name: renews_at, type: timestamptz, nullable: true}]}]
  answer: "`public.subscriptions` has four columns and roughly 18,300 rows:\n\n- `id` (uuid, primary key)\n- `user_id` (uuid, references `auth.users`)\n- `plan` (text, required)\n- `renews_at` (timestamptz, nullable)\n\n**Row-level security is off**, which is worth fixing if clients can reach this table."
- ask: What would the payment be on a $400k mortgage over 30 years at 6%?
  calls:
    - [loan_calculator, {principal: 400000, annual_rate: 0.06, years: 30}, {monthly_payment: 2398.2021, periods: 360, total_paid: 863352.76, total_interest: 463352.76, first_payment: {interest: 2000.00, principal: 398.20}, compounding: monthly, excludes: [property_tax, insurance]}]
  answer: "About **$2,398 a month**, before property tax and insurance. Over 30 years you'd pay roughly $463,000 in interest, or $863,000 in all."
  wrong: ["$2,398", "$2,938"]
- ask: Deploy the preview for this branch.
  calls:
    - [vercel_deploy, {target: preview}, {id: dpl_9Xk2Lm, readyState: READY, url: shop-git-new-nav.fernway.example, branch: new-nav, commit: b81c04f, buildDurationMs: 74210, region: iad1, warnings: ["Image hero.png is 3.8 MB; consider optimizing"], target: preview}]
  answer: "The `new-nav` preview is live at https://shop-git-new-nav.fernway.example (commit `b81c04f`, built in 1m 14s). There was one warning: `hero.png` is 3.8 MB and worth compressing."
- ask: Wie viel Strom hat die Solaranlage gestern erzeugt?
  calls:
    - [solar_daily, {date: "2026-06-18"}, {date: "2026-06-18", production_wh: 38420, consumption_wh: 14100, exported_wh: 26300, imported_wh: 1980, peak_w: 6120, peak_time: "13:10", inverter_status: normal, site_id: 448120, timezone: Europe/Berlin}]
  answer: "Gestern waren es **38,4 kWh**, mit einer Spitze von 6,1 kW um 13:10 Uhr. Davon gingen 26,3 kWh ins Netz. Verbraucht hast du insgesamt 14,1 kWh."
- ask: What were the action items from the pricing call?
  calls:
    - [get_transcript, {meeting: Pricing sync}, "[00:12:40] Delphine: I'll redo the model with the $29 tier by Wednesday.\n[00:19:05] Rurik: I can interview five churned customers before the next sync.\n[00:26:31] Delphine: Let's hold the announcement until legal signs off.\n[00:27:02] Sabe: I'll send the terms to legal today."]
  answer: "- **Delphine:** redo the model with the $29 tier by Wednesday\n- **Rurik:** interview 5 churned customers before the next sync\n- **Sabe:** send the terms to legal the same day\n\nThe announcement is on hold until legal signs off."
  wrong: ["by Wednesday", "by Monday"]
- ask: How do I set a timeout with httpx?
  calls:
    - [get_library_docs, {library: httpx, topic: timeouts}, "HTTPX is careful to enforce timeouts everywhere by default. The default behavior is to raise a TimeoutException after 5 seconds of network inactivity. There are four types: connect, read, write, and pool.\n\ntimeout = httpx.Timeout(10.0, connect=60.0)\nclient = httpx.Client(timeout=timeout)\n\nUse timeout=None to disable."]
  answer: "Pass `timeout` to the client. The default is 5 seconds of network inactivity.\n\n```python\nimport httpx\n\nclient = httpx.Client(timeout=httpx.Timeout(30.0, connect=3.0))\n```\n\nThis example allows 3 seconds to connect and 30 for reads, writes and the pool. `timeout=None` turns timeouts off."
- ask: How many points do I have and what can I get?
  calls:
    - [loyalty_account, {member: current}, {member_id: "7730019", tier: Silver, points: 8450, expiring: {points: 1200, date: "2026-12-31"}, rewards: [{name: $25 voucher, cost: 2500}, {name: $75 voucher, cost: 7000}, {name: Free night, cost: 12000}]}]
  answer: "You have **8,450 points**, enough for one $75 voucher (7,000) or three $25 vouchers (2,500 each). You're 3,550 short of a free night. Note that 1,200 points expire on December 31."
- ask: Any 5xx errors in the nginx log today?
  calls:
    - [bash, {command: "wc -l access.log; awk '$9>=500{print $9,$7}' access.log | sort | uniq -c | sort -rn; tail -1 error.log"}, "91244 access.log\n    212 504 /api/reports/export\n     19 502 /api/upload\n      3 500 /api/profile\n2026/04/02 15:31:08 [error] 811#811: *50412 upstream timed out (110: Connection timed out) while reading response header from upstream, request: \"GET /api/reports/export HTTP/1.1\""]
  answer: "Yes, 234 out of 91,244 requests (0.26%). Most are **504 timeouts on `/api/reports/export`** (212). The rest are 19 502s on `/api/upload` and three 500s on `/api/profile`."
- ask: Did the Harbor City Gulls win last night?
  calls:
    - [get_scores, {team: Harbor City Gulls}, {game_id: 40177, date: "2026-01-16", status: final, overtime: true, home: {name: Harbor City Gulls, score: 4, record: "24-13-3"}, away: {name: Ironwood Bears, score: 3}, next_game: {date: "2026-01-19", opponent: Redfield Foxes, home: false}}]
  answer: "Yes, they beat the Ironwood Bears **4–3 in overtime** at home and are now 24-13-3. Next they visit the Redfield Foxes on January 19."
  wrong: ["4–3", "5–3"]
- ask: Pull the details off this receipt and log the expense.
  calls:
    - [ocr_receipt, {file: IMG_2231.jpg}, {merchant: Larkspur Bistro, date: "2026-04-09", subtotal: 86.00, tax: 7.31, tip: 17.20, total: 110.51, currency: USD, card_last4: "2290", confidence: 0.97, line_items: 5, page_count: 1, language: en}]
    - [create_expense, {amount: 110.51, category: Meals, merchant: Larkspur Bistro}, {id: EXP-30914, status: draft, amount: 110.51, category: Meals, receipt_attached: true, policy_flags: [{code: ATTENDEES_REQUIRED, message: "Meals over $75 need an attendee list before submission"}]}]
  answer: "I logged **$110.51** at Larkspur Bistro on April 9 under Meals, including a 20% tip. It's saved as draft EXP-30914, because meals over $75 need an attendee list before they can be submitted. Who was there?"
- ask: Does the evidence support standing desks for back pain?
  calls:
    - [literature_search, {query: sit-stand desks low back pain}, {results: [{title: "Sit-stand workstations and back discomfort: a meta-analysis", year: 2022, abstract: "Twelve trials (n=1,086). Small reduction in discomfort (SMD -0.23, 95% CI -0.41 to -0.05). Certainty of evidence was low."}, {title: Prolonged standing at work, year: 2020, abstract: "In a laboratory study, 40% of participants developed back pain after two hours of uninterrupted standing."}]}]
  answer: "Modestly. A 2022 meta-analysis of 12 trials (1,086 people) found a small reduction in discomfort, though the evidence was low-certainty. A 2020 lab study found 40% of people developed back pain after standing for 2 hours straight, so alternating is probably better than standing all day."
  wrong: ["12 trials", "21 trials"]
- ask: How did the spring newsletter perform?
  calls:
    - [mailchimp_report, {campaign: Spring newsletter}, {id: c81f0a, emails_sent: 24800, bounces: 300, unique_opens: 9310, open_rate: 0.38, unique_clicks: 833, click_rate: 0.034, unsubscribed: 47, ecommerce: {total_orders: 96, total_revenue: 6812.40}, industry_stats: {open_rate: 0.33, click_rate: 0.021}}]
  answer: "It beat the industry benchmarks, with a **38% open rate** (vs. 33%) and a **3.4% click rate** (vs. 2.1%) on 24,500 delivered emails. It brought in 96 orders worth $6,812, and 47 people unsubscribed."
- ask: Is there an open issue about the Windows path bug?
  calls:
    - [github_search_issues, {q: "repo:fernway/cli windows path"}, {total_count: 2, incomplete_results: false, items: [{number: 918, title: Backslashes break glob on Windows, state: open, comments: 14, milestone: v3.2, labels: [bug, windows]}, {number: 655, title: Long paths fail on Windows, state: closed, state_reason: completed, closed_at: "2025-08-30T10:02:00Z"}]}]
  answer: "Yes: **#918**, \"Backslashes break glob on Windows\", is open with 14 comments and slated for v3.2. A related one about long paths, #655, was closed in August 2025."
- ask: Is my car charged enough for a 180 mile trip?
  calls:
    - [vehicle_state, {}, {battery_level: 58, est_range_miles: 164.2, charging_state: Charging, charger_power_kw: 11, charge_limit: 90, range_at_limit_miles: 254.8, minutes_to_limit: 135, locked: true, odometer: 21408.6, outside_temp_c: 9}]
  answer: "Not yet. It's at 58%, good for about 164 miles. It's charging now and will reach your 90% limit (around 255 miles) in **2 hours 15 minutes**, which leaves roughly 75 miles to spare."
- ask: Apply the pending migrations locally.
  calls:
    - [bash, {command: python manage.py migrate}, "Operations to perform:\n  Apply all migrations: accounts, admin, auth, contenttypes, orders, sessions\nRunning migrations:\n  Applying accounts.0014_user_locale... OK\n  Applying orders.0032_add_gift_note... OK\n  Applying orders.0033_backfill_totals... OK"]
  answer: "Applied three migrations without errors: `accounts.0014_user_locale`, `orders.0032_add_gift_note` and `orders.0033_backfill_totals`."
  wrong: ["three migrations", "five migrations"]
- ask: Is the internet down in my area?
  calls:
    - [outage_lookup, {account: current}, {outage: true, ticket: OUT-66021, area: Maple Heights, cause: fiber cut during road works, started: "2026-07-22T13:05:00-04:00", eta_restore: "2026-07-22T19:30:00-04:00", customers_affected: 2140, crew_status: on_site, sms_updates: false}]
  answer: "Yes, sorry about that. Road works cut a fiber line in Maple Heights, and service has been out since 1:05 PM. A crew is on site and expects to restore it by **7:30 PM**. Would you like text updates?"
- ask: What do you remember about my dietary preferences?
  calls:
    - [memory_search_nodes, {query: diet}, {entities: [{name: user, entityType: person, observations: ["Pescatarian since 2021", "Allergic to walnuts", "Dislikes cilantro", "Aims for 100g protein per day"]}], relations: [{from: user, to: Thai food, relationType: likes}]}]
  answer: "You've been pescatarian since 2021, you're **allergic to walnuts**, and you don't like cilantro. You enjoy Thai food and aim for 100 g of protein a day."
- ask: Which marketing channel has the best cost per signup in the sheet?
  calls:
    - [sheets_get_values, {range: "Q3!A1:C5"}, {spreadsheetId: 1xQp7LmA0c, range: "Q3!A1:C5", majorDimension: ROWS, values: [[Channel, Spend, Signups], [Search, "$18,000", "720"], [Social, "$12,600", "300"], [Podcasts, "$9,000", "150"], [Referral, "$3,200", "256"]]}]
  answer: "**Referral**, at $12.50 per signup. Search is next at $25 and brings the most volume (720 signups), followed by Social at $42 and Podcasts at $60."
- ask: Which candidates are in the final round for the backend role?
  calls:
    - [ats_list_applications, {job: Senior Backend Engineer, stage: final}, {job_id: 4410, total_active: 37, applications: [{candidate: Odile Brannoch, interview: "2026-02-17", scorecards: {submitted: 4, expected: 4}, overall: strong_yes}, {candidate: Kester Ambrey, interview: "2026-02-20", scorecards: {submitted: 0, expected: 4}, overall: null}]}]
  answer: "Two of the 37 active candidates:\n\n- **Odile Brannoch** interviewed on February 17. All 4 scorecards are in, with an overall strong yes.\n- **Kester Ambrey** has a February 20 interview, with no scorecards yet."
- ask: Do I need a permit to build a fence?
  calls:
    - [search_city_code, {query: residential fence permit}, {results: [{section: "17.40.080", title: Fences and walls, text: "No permit is required for fences up to 6 feet in height in side and rear yards, or up to 42 inches in front yards. Taller fences require a building permit ($85 fee). Fences on corner lots shall not obstruct the 25-foot sight triangle."}]}]
  answer: "Not if it's at most **6 feet** tall in a side or back yard, or **3.5 feet** (42 inches) in front. Anything taller needs an $85 building permit. On a corner lot, you also have to keep the 25-foot sight triangle clear (§17.40.080)."
- ask: Is the Kafka consumer keeping up?
  calls:
    - [kafka_describe_group, {group: email-sender}, "GROUP         TOPIC   PARTITION  CURRENT-OFFSET  LOG-END-OFFSET  LAG    CONSUMER-ID\nemail-sender  orders  0          884120          884131          11     sender-1\nemail-sender  orders  1          879004          879010          6      sender-2\nemail-sender  orders  2          812377          860902          48525  sender-3"]
  answer: "Not on partition 2, which is **48,525 messages behind**. Partitions 0 and 1 are fine, with lags of 11 and 6. I'd check the logs of `sender-3` for a stuck message."
- ask: Compress demo.mov so I can email it.
  calls:
    - [bash, {command: "ffmpeg -i demo.mov -vf scale=-2:720 -crf 28 demo.mp4 2>&1 | tail -2; ls -lh demo.*"}, "frame= 5520 fps=212 q=-1.0 Lsize=   17408kB time=00:03:04.00 bitrate= 775.0kbits/s speed=7.07x\n[libx264 @ 0x55d1] kb/s:642.10\n-rw-r--r-- 1 dev dev 412M Mar  3 10:12 demo.mov\n-rw-r--r-- 1 dev dev  17M Mar  3 10:31 demo.mp4"]
  answer: "I saved it as `demo.mp4` at 720p. It went from 412 MB to **17 MB**, about 96% smaller and under the common 25 MB attachment limit. Your original is untouched."
- ask: What assignments do I have due this week?
  calls:
    - [canvas_upcoming, {days: 7}, [{course: CHEM 201, name: Lab report 4, due_at: "2026-10-13T23:59:00-04:00", points_possible: 50, submitted: false}, {course: HIST 110, name: Reading response, due_at: "2026-10-14T09:00:00-04:00", points_possible: 10, submitted: true}, {course: MATH 240, name: Problem set 6, due_at: "2026-10-16T17:00:00-04:00", points_possible: 30, submitted: false}]]
  answer: "Two still to do:\n\n- **CHEM 201 Lab report 4**: Tuesday at 11:59 PM (50 points)\n- **MATH 240 Problem set 6**: Friday at 5 PM (30 points)\n\nYou've already submitted the HIST 110 reading response."
