"""Tokens that a prefix gives away, however plain their tail.

A row is (kind, prefix, tail, sample). In a sample, {a20} stands for 20 letters and
digits, {h20} for hex digits, {u20} for capitals and digits, {d20} for digits.
"""

ALNUM = "[A-Za-z0-9]"
WORD = r"[\w-]"
DOTTED = r"[\w-]+(?:\.[\w-]+)*"
BASE64 = r"[\w+/=-]"
HEX = "[0-9a-fA-F]"

# fmt: off
# These prefixes mean nothing else, so they count in the middle of a word too.
DISTINCT = [
    ("anthropic", "sk-ant-", WORD + "{12,}", "sk-ant-api03-{a93}"),
    ("github", "gh[pousr]_", ALNUM + r"{16}\w*", "ghp_{a36}"),
    ("github", "github_pat_", r"\w{20,}", "github_pat_{a22}_{a59}"),
    ("gitlab", "gl(?:pat|dt|rt|ptt|cbt|ft|imt|oas|soat|agent)-", WORD + "{15}" + DOTTED, "glpat-{a20}"),
    ("gitlab", "GR1348941", WORD + "{20,}", "GR1348941{a20}"),
    ("slack", r"xox(?:e\.xox)?[a-eoprs]-", WORD + "{10,}", "xoxb-{d12}-{d12}-{a24}"),
    ("slack", r"xapp-\d-", WORD + "{10,}", "xapp-1-{u11}-{d13}-{h64}"),
    ("stripe", "[sr]k_(?:live|test|prod)_", r"\w{10,}", "sk_live_{a24}"),
    ("stripe", "whsec_", BASE64 + "{16,}", "whsec_{a32}"),
    ("google", "AIza", WORD + "{30,}", "AIza{a35}"),
    ("google", "GOCSPX-", WORD + "{16,}", "GOCSPX-{a28}"),
    ("google", r"ya29\.", r"[\w.-]{19}" + DOTTED, "ya29.{a80}"),
    ("pypi", "pypi-Ag", WORD + "{20,}", "pypi-Ag{a80}"),
    ("docker", "dckr_[po]at_", WORD + "{16,}", "dckr_pat_{a27}"),
    ("shopify", "shp(?:at|ca|pa|ss)_", ALNUM + "{20,}", "shpat_{h32}"),
    ("digitalocean", "do[por]_v1_", ALNUM + "{20,}", "dop_v1_{h64}"),
    ("session-recorder", "srt_", HEX + "{48}", "srt_{h48}"),
    ("age", "AGE-SECRET-KEY-", WORD + "{20,}", "AGE-SECRET-KEY-1{u58}"),
    ("jwt", "eyJ", WORD + r"{7,}=*\.(?:[\w-]{6,}=*|\.[\w-]+)(?:\.[\w+/-]+=*)*", "eyJ{a20}.eyJ{a40}.{a43}"),
]

# These count only at the start of a word.
AT_WORD_START = [
    ("openai", "sk-(?:proj|svcacct|admin|or|lf|None|live|test)-", WORD + "{16,}", "sk-proj-{a100}"),
    ("api key", "sk[-_]", r"(?:[a-z0-9]+[_-]){0,2}" + ALNUM + r"{20}[\w-]*", "sk-{a48}"),
    ("aws", "A(?:KIA|SIA|BIA|CCA)", r"[A-Z0-9]{16,}(?:[\s,:;|/\"']{1,4}[A-Za-z0-9/+]{40}\b)?", "AKIA{u16},{a40}"),
    ("aws", "(?:ABSK|IQoJb3JpZ2lu|FwoGZXIvYXdz)", BASE64 + "{60,}", "ABSK{a120}"),
    ("alibaba", "LTAI", ALNUM + "{12,}", "LTAI{a20}"),
    ("tencent", "AKID", ALNUM + "{28,}", "AKID{a32}"),
    ("google", "1//0", WORD + "{30,}", "1//0{a60}"),
    ("npm", "npm_", ALNUM + "{30,}", "npm_{a36}"),
    ("rubygems", "rubygems_", HEX + "{32,}", "rubygems_{h48}"),
    ("nuget", "oy2", "[a-z0-9]{43}", "oy2{h43}"),
    ("hugging face", "(?:hf|api_org)_", ALNUM + "{30,}", "hf_{a34}"),
    ("groq", "gsk_", ALNUM + "{20,}", "gsk_{a52}"),
    ("xai", "xai-", ALNUM + "{20,}", "xai-{a80}"),
    ("perplexity", "pplx-", ALNUM + "{20,}", "pplx-{a48}"),
    ("replicate", "r8_", ALNUM + "{20,}", "r8_{a37}"),
    ("nvidia", "nvapi-", WORD + "{30,}", "nvapi-{a64}"),
    ("tavily", "tvly-", WORD + "{20,}", "tvly-{a32}"),
    ("pinecone", "pcsk_", r"\w{20,}", "pcsk_{a6}_{a60}"),
    ("langsmith", "lsv2_", r"\w{20,}", "lsv2_pt_{h32}_{h10}"),
    ("sendgrid", r"SG\.", WORD + r"{16,}\." + WORD + "{16,}", "SG.{a22}.{a43}"),
    ("resend", "re_", ALNUM + "{8}_" + ALNUM + r"{24}\b", "re_{a8}_{a24}"),
    ("dropbox", r"sl\.\w", r"[\w.-]{100,}", "sl.{w130}"),
    ("api key", "[a-z]sk[-_]", ALNUM + "{40,}", "csk-{h48}"),
    ("fireworks", "fw_", ALNUM + r"{24}\b", "fw_{a24}"),
    ("mailgun", "key-", ALNUM + r"{32}\b", "key-{h32}"),
    ("brevo", "x(?:key|smtp)sib-", WORD + "{20,}", "xkeysib-{h64}-{a16}"),
    ("twilio", "SK[0-9a-f]", HEX + r"{31}\b", "SK{h32}"),
    ("square", "sq0(?:atp|csp)-", WORD + "{20,}", "sq0atp-{a22}"),
    ("meta", "EAA[A-Za-z]", ALNUM + "{80,}", "EAAG{a120}"),
    ("braintree", r"access_token\$", r"[a-z]+\$\w+\$\w+", "access_token$production${h16}${h32}"),
    ("vault", r"hv[sbr]\.", WORD + "{20,}", "hvs.{a90}"),
    ("doppler", r"dp\.(?:pt|st|ct|sa|scim|audit)\.", r"[\w.-]{20}" + DOTTED, "dp.st.prd.{a43}"),
    ("1password", "ops_ey", BASE64 + "{40,}", "ops_ey{a200}"),
    ("pulumi", "pul-", HEX + "{40,}", "pul-{h40}"),
    ("databricks", "dapi", HEX + r"{32,}(?:-\d)?", "dapi{h32}"),
    ("planetscale", "pscale_(?:tkn|pw|oauth)_", r"[\w=.-]{19}" + DOTTED, "pscale_pw_{a43}"),
    ("supabase", "(?:sbp|sb_secret)_", WORD + "{20,}", "sbp_{h40}"),
    ("neon", "n(?:pg|api)_", ALNUM + "{12,}", "npg_{a12}"),
    ("aiven", "AVNS_", WORD + "{12,}", "AVNS_{a19}"),
    ("netlify", "nf[pcoub]_", ALNUM + "{30,}", "nfp_{a36}"),
    ("vercel", "vc[piark]_", ALNUM + "{24,}", "vcp_{a56}"),
    ("heroku", "HRKU-", WORD + "{20,}", "HRKU-{a60}"),
    ("fly.io", "(?:fo1|fm[12][ar]?)_", BASE64 + "{40,}", "fo1_{a43}"),
    ("render", "rnd_", ALNUM + "{24,}", "rnd_{a28}"),
    ("tailscale", "tskey-", WORD + "{16,}", "tskey-auth-{a12}-{a32}"),
    ("grafana", "gl(?:sa|c)_", BASE64 + "{30,}", "glsa_{a32}_{h8}"),
    ("sentry", "sntry[su]_", BASE64 + "{30,}", "sntryu_{h64}"),
    ("new relic", "NR(?:AK|AA|II|IQ|RA)-", WORD + "{20,}", "NRAK-{u27}"),
    ("dynatrace", r"dt0[cs]\d\d\.", r"\w{8,}\.\w{30,}", "dt0c01.{u24}.{u64}"),
    ("posthog", "ph[xs]_", ALNUM + "{30,}", "phx_{a43}"),
    ("sonar", "sq[upa]_", HEX + "{40,}", "squ_{h40}"),
    ("sourcegraph", "sgp_", r"\w{40,}", "sgp_{h16}_{h40}"),
    ("circleci", "CCIP(?:AT|RJ)_", r"\w{20,}", "CCIPAT_{a22}_{h40}"),
    ("buildkite", "bk(?:ua|aa|ct)_", r"\w{30,}", "bkua_{h40}"),
    ("jfrog", "(?:AKCp|cmVmdGtu)", ALNUM + "{40,}", "AKCp{a69}"),
    ("atlassian", "AT(?:ATT3|CTT3|BB)", r"[\w=-]{24,}", "ATATT3{a180}"),
    ("linear", "lin_(?:api|oauth)_", ALNUM + "{20,}", "lin_api_{a40}"),
    ("notion", "ntn_", ALNUM + "{30,}", "ntn_{a46}"),
    ("figma", "fig[dur]_", WORD + "{30,}", "figd_{a40}"),
    ("postman", "PMAK-", WORD + "{30,}", "PMAK-{h24}-{h34}"),
    ("hubspot", r"pat-(?:na|eu)\d-", WORD + "{30,}", "pat-na1-{h8}-{h4}-{h4}-{h4}-{h12}"),
    ("mapbox", r"sk\.ey", WORD + r"{20,}\." + WORD + "+", "sk.ey{a60}.{a22}"),
    ("flutterwave", "FLWSECK", WORD + "{20,}", "FLWSECK-{h32}-X"),
    ("openshift", "sha256~", WORD + "{40,}", "sha256~{a43}"),
    ("paseto", r"v[1-4]\.local\.", WORD + "{30}" + DOTTED, "v4.local.{a90}"),
    ("wallet key", "[xyz]prv", ALNUM + "{100,}", "xprv{a107}"),
    # "-----BEGIN " and an OpenSSH key, both in base64.
    ("private key", "LS0tLS1CRUdJTi", "(?:BQUklW|BSU0EgUFJJ|BFQyBQUklW|BPUEVOU1NI)" + BASE64 + "+", "LS0tLS1CRUdJTiBQUklW{a90}"),
    ("private key", "b3BlbnNzaC1rZXk", BASE64 + r"+(?:\s+[\w+/=]{40,})*", "b3BlbnNzaC1rZXk{a55}"),
]
# fmt: on
