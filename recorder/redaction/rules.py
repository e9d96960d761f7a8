"""Secrets that their context gives away.

Patterns are RE2, over UTF-8 bytes. In a sample, {secret} stands for a password and
{token} for a random string; other fields are as in the table of tokens.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from recorder.redaction.values import (
    is_address,
    is_chosen,
    is_key,
    is_last_word,
    is_literal,
    is_long_key,
    is_made_up,
    is_password,
    is_strong,
    is_token,
)
from recorder.redaction.words import NAME_HINT, NEUTRAL_WORDS


class Rule(NamedTuple):
    """The secret is the first group that took part, or else the match, if `check` agrees.

    Without a `check`, group 1 is a name, and its value begins where the match ends.
    """

    kind: str
    # A small pattern that every match contains. All cues share one pass over all text,
    # and each that repeats a class of common characters multiplies the states of that.
    cue: str
    pattern: str
    check: Callable[[bytes], bool] | None
    sample: str


# Tokens that a prefix gives away, however plain their tail.
#
# A row is (kind, prefix, tail, sample). In a sample, {a20} stands for 20 letters and
# digits, {h20} for hex digits, {u20} for capitals and digits, {d20} for digits.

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
    ("discord", "[MNO][TDjz][AEIMQUYcgk]", ALNUM + r"{21,25}\.[\w-]{6}\.[\w-]{27,}", "MTA{a21}.{a6}.{a38}"),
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


# An escape, such as \n or %20, may stand right before a word. Not `\b`, which slows a cue.
WORD_START = r"(?:^|\W|\\[nrt]|%[0-9A-F][0-9A-F])"
TOKEN_CUE = "|".join(
    f"{start}(?:{'|'.join(sorted(row[1] for row in table))})"
    for start, table in (("", DISTINCT), (WORD_START, AT_WORD_START))
)
TOKENS = [
    Rule(kind, start + prefix, f"{start}({prefix}{tail})", bool, sample)
    for start, table in (("", DISTINCT), (WORD_START, AT_WORD_START))
    for kind, prefix, tail, sample in table
]

QUOTE = r"""\\*["']"""
# Code is full of names such as sessionID, so only those count that can hold a secret.
SESSION = rf"sessions?(?:[\d_.-]|{'|'.join(sorted(NEUTRAL_WORDS))})*|(?-i:SESSIONS?_[A-Z\d_]+)"
# The hint ends a word of the name: "keyword" and "PASSED" have none.
NAME_END = rf"(?:{NAME_HINT}(?:[\d_.-][\w.-]*|(?-i:[A-Z][a-z])\w*| phrase)?|{SESSION})"
NAME = rf"([\w.-]*{NAME_END})"
SPACED_NAME = (
    rf"((?:(?:api|access|secret|private|license|account|auth) )?[\w.-]*{NAME_END})"
)
# Quotes, emphasis, a number, or a type as C and Go write it.
AFTER_NAME = r"""(?:[\\"'`*\]]*| #?\d|\[\d*\]| string)"""
# A line break, real or escaped, and what the Read tool, a diff or a comment puts after it.
BREAK = r"(?:\r?\n|(?:\\+r)?\\+n)(?: *\d+(?:\t|→))?[ \t+>#]*"
ARGUMENT = r"""(?:\\"([^"\\\n]+)\\"|"([^"\n]+)"|'([^'\n]+)'|([^\s"'`\\;|&<>-](?:[^\s"'`\\;|]|\\[^\snrt"])*))"""
OPTIONS = r"(?:[^\n|;&]|\\\r?\n)*?\s"
# A quotation, or a word without the punctuation or the escaped line break after it.
IN_SENTENCE = (
    r"""(?:["'`]([^"'`\s][^"'`\n]*)["'`]"""
    r"|\**((?:[!#-&(-+--\[\]-_a-~]|\\[^\snrt])*[!#-&+/-9=@-Z^_a-z~]))"
)
PASSWORD_WORD = r"(?:(?i:passwor[dt]|passphrase|creds|credentials)|ароль|ontraseña|ot de passe|enha)"
KEY_WORD = "(?i:key|token|secret)"
# Of any alphabet, and with the punctuation between them.
FEW_WORDS = r"(?:[,:]? \(?[A-Za-z'\x80-\xff-]+\)?){0,7}[,:]? +\(?"
# Leads from a value to what it is: "…, that's the", "… as my new".
CALLED = r"(?:,|\.| -| —)? \(?(?:(?i:that|this|it|which)(?:'s|’s| is| was)|is|was|as|for|<-+|←)(?: [A-Za-z'-]+){0,4} "
# A whole word that has a digit, with its quotes; and a long run that may be a key.
NUMBERED = r"""\\?["'`]?([\w!@#$%^&*+-]*\d[\w!@#$%^&*+-]*)\\?["'`]?"""
LONG_WORD = r"""["'`*]*([\w+/=!@#%^&:~-]{20,})["'`*]*"""
WORD_END = r"(?:[\s,;?)\]}\\]|\.\s|\.?$)"
ACCOUNT = r"(?:\b(?:admin|root)|\w@\w[\w.-]*\.[a-z]+)"
# A recovery code, and what stands between the items of a list.
CODE = rf"{ALNUM}{{4,12}}(?:-{ALNUM}{{4,12}})+"
LIST_GAP = rf"(?:[ ,]|{BREAK}|[-*] |\d+\. )+"
URL_PART = r"""[^\s"'`<>\\]"""
KEY_BEGIN = (
    r"-{4,5} ?BEGIN [A-Z0-9 ]*(?:PRIVATE|SECRET|Static) (?:KEY|key)[A-Z0-9 ]*-{4,5}"
)
KEY_END = r"-{4,5} ?END [A-Z0-9 ]*(?:PRIVATE|SECRET|Static) (?:KEY|key)[A-Z0-9 ]*-{4,5}"
KEY_GAP = r"""(?:[\s"',+>#*;.-]|\\+[nrt"]?|→|[\w./-]+[:-]\d+[:-]|\d+[\t:-]| \d+→)"""
KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*"
KEY_LINE = r"(?:[A-Za-z0-9+/=]|\\/)"
KEY_BODY = rf"(?:{KEY_GAP}*(?:{KEY_HEADER}|{KEY_LINE}{{16,}}))+"
KEY_CLOSE = rf"(?:{KEY_GAP}+{KEY_LINE}{{1,15}}){{0,2}}{KEY_GAP}*{KEY_END}"
HASH_SCHEME = r"(?:\$(?:2[abxy]|[1567yPHS]|apr1|argon2\w+|scrypt|pbkdf2[\w-]*)\$|pbkdf2_sha\d+\$|SCRAM-SHA-\d+\$|\{S?(?:SHA|MD5)\d*\})"

# fmt: off
NAMED = [
    Rule("assignment",
         rf"(?i){NAME_END}{AFTER_NAME}[ \t]*(?::[ \t]*[^:\s]|:\s+[\"']|=[ \t]*[^=\s]|=\s+[\"']|[=!]=+ *[a-z]?[\\\"'`]|：|\?=|\|\||\?\?|<- |<<<|->? |→|是|为)",
         rf"(?i){SPACED_NAME}{AFTER_NAME}[ \t]*(?::[ \t]*&?[\w\[\]| ]+ = |:\*\*|=>|[:?!=]?==?|:[ \t]*[|>][+-]?{BREAK}|:|：|<- |<<<| ->? |→|[是为](?::|：)?|\|\|=?|\?\?=?)[ \t]*",
         None, "DB_PASSWORD={secret}"),
    Rule("assignment", rf"(?i){NAME_END}(?:</\w+>|[\\\"',; ]|{BREAK})+[\\\"'<]*(?:parameter|android:)?value[\\\"']* ?[:=>]",
         rf"(?i)(?:name|key)[\\\"']* *[:=>] *[\\\"']*(?:[\w/-]*/)?{NAME}(?:</\w+>)?[\\\"',; ]*(?:{BREAK})?[\\\"'<]*(?:parameter|android:)?value[\\\"']* ?[:=>] *",
         None, "- name: DB_PASSWORD\n  value: {secret}"),
    Rule("assignment", r"(?i)(?:word|pass|pwd|phrase|secret|token|key)(?:[\\\"']*>| \w+=\")",
         rf"(?i)<(?:\w+:|\w+ (?:name|key)={QUOTE})?{NAME}(?:{QUOTE})?(?: \w+=\"[^\"<>]*\")*>\s*",
         None, "<password>{secret}</password>"),
    Rule("assignment", r"(?i)</key>",
         rf"(?i)<key>{NAME}</key>\s*<string>",
         None, "<key>ApiToken</key><string>{token}</string>"),
    Rule("assignment", rf"(?i)(?:word|pass|pwd|secret|token|key|salt){QUOTE}, ?[\\\"']",
         rf"(?i)(?:\( ?{QUOTE}#?|{QUOTE}--){NAME}{QUOTE}, ?\B",
         None, "define('DB_PASSWORD', '{secret}');"),
    Rule("assignment", r"(?i)(?:word|secret|token|key)\([\\\"']",
         r"(?i)\b((?:set|with)?\w*(?:password|secret|token|key))\(\B",
         None, 'source.setPassword("{secret}");'),
    Rule("assignment", "#define ", rf"(?i)#define +{NAME}[ \t]+\B", None, '#define WIFI_PASSWORD "{secret}"'),
    Rule("assignment", r'(?i)(?:word|pass|pwd|secret|token|key)[\\":= ]+(?:\{|\s+value)',
         rf'(?i){NAME}[\\":= ]+(?:\{{[^{{}}]*?\b|{BREAK})(?:default|value)[\\"]* *[:=] *',
         None, 'variable "db_password" {\n  default = "{secret}"\n}'),
    Rule("flag", " --(?:value|secret-string|body)",
         rf"(?i)[\s/=]{NAME}[\"']?{OPTIONS}--(?:value|secret-string|body)[ =]+",
         None, "ssm put-parameter --name /db/password --overwrite --value {secret}"),
    Rule("assignment", r"\)\.(?:(?:fill|type|send_?[kK]eys)\(|value ?=)",
         rf"(?i){NAME}[\"'\])]+\.(?:(?:fill|type|send_?keys)\(\B|value ?= ?)",
         None, 'page.getByLabel("Password").fill("{secret}")'),
    Rule("assignment", r"(?:[_.-](?i:pass(?:word|wd)?|pwd?|secret|token|key)|Password|Secret|Token)[ \t]+(?:[^\s=]\S|=\w)",
         r"([\w.-]+(?:[_.-](?i:pass(?:word|wd)?|pwd?|secret|token|key)|Password|Secret|Token))[ \t]+",
         None, "ldap_bind_pw {secret}"),
    Rule("flag", r"(?i)-(?:(?:store|key|db)?pass(?:word|wd|phrase)?|pwd?|secret|(?:auth)?token|(?:api)?key|auth) ",
         rf"(?i)(?:^|\s)--?{NAME} +",
         None, "deploy --api-token {token}"),
    Rule("assignment", r"(?:ENV|ARG|[sS]et(?:[eE]nv|x| -g?x)?) +[\w./:-]*(?i:pass|secret|token|key)",
         rf"\b(?:ENV|ARG|[sS]et(?:[eE]nv|x| -g?x)?) +(?:\S*[:/])?(?i:{NAME}) +(?:-b )?",
         None, "aws configure set aws_secret_access_key {token}"),
    Rule("assignment", r'textbox "',
         rf'(?i)textbox "[^"\n]*?{SPACED_NAME}[ *:]*"(?: \[[^\]\n]*\])*: ',
         None, '- textbox "Password" [ref=e4]: {secret}'),
    Rule("assignment", r"[ .](?:fill|type)[ (][\"'#]| set [\"']",
         rf"(?i)[ .](?:fill|type|set)[ (]\S*?{NAME}[\"'\]]*,? +",
         None, 'browser fill "#password" "{secret}"'),
    Rule("assignment", r"(?i)(?:word|secret|token|key)[`*]* +[|│]",
         rf"(?i)[|│] +[`*]*{SPACED_NAME}[`*]* +(?:\||│) +",
         None, "| API key | {token} |"),
]

PLACED = [
    Rule("private key", "-BEGIN | BEGIN ",
         rf"{KEY_BEGIN}(?:{KEY_BODY}(?:{KEY_CLOSE}|{BREAK}{KEY_LINE}+(?:$|\.\.\.|…))?|{KEY_CLOSE}|{BREAK}{KEY_LINE}+$)",
         bool, "-----BEGIN {u3} PRIVATE KEY-----\n{token}\n{a64}\n-----END RSA PRIVATE KEY-----"),
    Rule("private key", "-END ",
         rf"{KEY_BEGIN}{BREAK}(?s:.*?){KEY_END}",
         lambda key: len(key) < 15_000 and key.count(b"BEGIN ") == 1, "-----BEGIN {u3} PRIVATE KEY-----\n{secret} ...\n-----END PRIVATE KEY-----"),
    Rule("private key", "-END ",
         rf"{KEY_LINE}{{40,}}(?:{KEY_BODY})?{KEY_CLOSE}",
         bool, "{token}{a32}\n{a20}==\n-----END PRIVATE KEY-----"),
    Rule("private key", "Private-Lines",
         rf"Private-Lines: \d+{BREAK}({KEY_LINE}+(?:{BREAK}{KEY_LINE}{{12,}})*)",
         bool, "Private-Lines: 1\n{token}"),
    Rule("private key", '"kty',
         rf"{QUOTE}(?:d|p|q|dp|dq|qi|k){QUOTE}: ?{QUOTE}([\w-]{{22,}})",
         bool, '"kty": "EC", "d": "{token}"'),
    Rule("URL password", r":\\?/\\?/[\w.%@$+{}-]*:",
         rf"""\w:\\?/\\?/[^\s:/"'`<>\\\[]*:((?:[^\s/"`]|\d*[^\s\d/"`]{URL_PART}*?)[^\s/"`]*)@[\w\[$%{{<(/]""",
         lambda value: is_literal(value) and b"://" not in value, "postgres://app:{secret}@db/shop"),
    Rule("URL password", r"://\w+@",
         r"(?:https?|rediss?|nats)://(\w{16,})@", is_token, "https://{token}@example.com/a.git"),
    Rule("URL password", r"@(?:tcp|unix)\(|sqlplus|oracle:",
         r"\w:(\S+)@(?:tcp|unix)\(|(?:sqlplus (?:-\w )?|oracle:\w+:)\w+/([^\s@]+)",
         is_literal, "app:{secret}@tcp(db:3306)/shop"),
    Rule("URL password", "%3[Aa]%2[Ff]%2[Ff]",
         r"(?i)%3A%2F%2F[\w.-]*%3A([\w%.~!*-]+)%40", is_literal, "redis%3A%2F%2Fapp%3A{token}%40db"),
    Rule("webhook", r"hooks\.[sz]|(?:com|api|v\d+)/webhook|v2/hook|make\.com|hc-ping|infura|alchemy|quiknode",
         r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/(?:v\d+/)?webhooks|office(?:365)?\.com/webhook\w*|hooks\.zapier\.com/hooks/catch|/bot/v2/hook|hc-ping\.com|hook\.\w+\.make\.com|infura\.io(?:/ws)?/v3|alchemy(?:api)?\.\w+/v2|quiknode\.pro)/([\w/@-]{16,})",
         is_token, "https://hooks.slack.com/services/T{u8}/B{u8}/{token}"),
    Rule("query string", "[?&](?:code|appid|ticket|sid|hmac)=",
         r"[?&](?:code|appid|ticket|sid|hmac)=([\w%.~/+=-]+)", is_key, "/callback?code={token}&page=2"),
    Rule("authorization", "(?i)authorization",
         r"""(?i)authorization[\\"'\]]* ?(?:[:=,]|=>)[ \t]*[\\"'`]*(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|ssws|oauth|splunk|jwt) +([\w.~+/=:|%!@#*-]{4,})""",
         lambda value: is_password(value) or (len(value) > 11 and is_literal(value)), "Authorization: Basic {token}"),
    Rule("authorization", "Digest ",
         r"""Digest [^\n]*?\bresponse=\\?"(\w+)""", is_token, 'Digest username="app", response="{token}"'),
    Rule("authorization", "(?i)bearer[ %]",
         r"(?i)bearer(?: +|%20)([\w.~+/=|%-]{11,}[\w=])", is_token, "send Bearer {token}"),
    Rule("password", r"(?i)(?:auth\w*|cred(?:ential)?s?|login)[ =]*\( ?[\"']",
         r"""(?i)(?:auth\w*|cred(?:ential)?s?|login)[ =]*\( ?["'][^"'\n]*["'], ?["']([^"'\n]+)["']""",
         is_literal, 'get(url, auth=("app", "{secret}"))'),
    Rule("password", r"getConnection\(|mysqli?(?:_connect)?\(|PDO\(",
         r"""(?:getConnection|mysqli?(?:_connect)?|PDO)\((?:"[^"\n]*"|'[^'\n]*'|[$\w.]+), *(?:"[^"\n]*"|'[^'\n]*'|[$\w.]+), *["']([^"'\n]+)["']""",
         is_literal, 'getConnection(url, "app", "{secret}")'),
    Rule("password", r"jwt\.|Hmac\(",
         r"""(?:jwt\.(?:sign|verify|encode|decode)|createHmac)\((?:\{[^{}\n]*\}|[^,(){}\n]+), *["']([^"'\n]+)["']""",
         is_literal, 'jwt.sign(claims, "{secret}")'),
    Rule("password", "pass:|ssh-keygen",
         rf"(?:-pass\w* pass:|ssh-keygen\b{OPTIONS}-[NP] +){ARGUMENT}", is_literal, "openssl rsa -passin pass:{secret}"),
    Rule("password", "mysql|mariadb|7z|rar ",
         rf"\b(?:mysql\w*|mariadb[\w-]*|7za?|(?:un)?rar)\b{OPTIONS}-p{ARGUMENT}",
         lambda value: is_literal(value) and not value.startswith(b"3306:"), "mysql -u root -p{secret} shop"),
    Rule("password", "sshpass|[rnzcfmy] login|mongo",
         rf"(?:sshpass +|\b(?:(?:docker|podman|az|oc|cf|helm|registry) login|mongo(?:sh|dump|restore|export|import)?\b(?: [^\s:]*:\S+)? -){OPTIONS})-p[ =]?{ARGUMENT}",
         is_literal, "docker login -u app -p {secret}"),
    Rule("password", " -[pPw] ",
         rf"\s(?:-[uUl]|--user(?:name)?|--login)[ =]?\S+{OPTIONS}-[pPw] +{ARGUMENT}|\s-[pP] +{ARGUMENT} +(?:-[uU]|--user)",
         lambda value: is_password(value) and not is_address(value), "twine upload -u app -p {secret}"),
    Rule("password", " /p(?:ass|assword)?:",
         rf" /p(?:ass|assword)?:{ARGUMENT}", lambda value: is_password(value) and b"=" not in value, "xfreerdp /u:app /p:{secret}"),
    Rule("password", "net user |passwd -|useradd|usermod",
         rf"(?:net user \S+ +|user(?:add|mod)\b{OPTIONS}-p +|mosquitto_passwd -b \S+ \S+ +){ARGUMENT}",
         is_password, "net user app {secret} /add"),
    Rule("password", "(?:redis|valkey)-cli",
         rf"(?:redis|valkey)-cli\b{OPTIONS}(?:-a|AUTH|auth) +{ARGUMENT}", is_literal, "redis-cli -h db -a {secret} ping"),
    Rule("password", "sqlcmd|mosquitto_|ipmitool|zip |bcp ",
         rf"\b(?:sqlcmd|mosquitto_\w+|ipmitool|(?:un)?zip|bcp)\b{OPTIONS}-P *{ARGUMENT}", is_literal, "sqlcmd -U sa -P {secret}"),
    Rule("password", "ldap[a-z]|-generic-password|-keychain",
         rf"\b(?:ldap(?:search|add|modify|delete|whoami)|add-generic-password)\b{OPTIONS}-w +{ARGUMENT}|-keychain -p +{ARGUMENT}", is_literal, "ldapsearch -x -w {secret}"),
    Rule("password", "curl |https? -|xh |lftp|smbclient|skopeo",
         rf"""\b(?:curl|https?|xh|lftp|smbclient|skopeo)\b{OPTIONS}(?:-[a-zA-Z]*[uUa]|--(?:proxy-)?user|--auth|--[a-z-]*creds)[ =]?(?:"[^\s:"]*:([^"\n]+)"|'[^\s:']*:([^'\n]+)'|[^\s:%]*[:%]([^\s"'`/][^\s"'`]*))""",
         is_literal, "curl -s -u app:{secret} https://example.com"),
    Rule("password", "htpasswd|add_user|change_password|add-authtoken|vault login|openssl",
         rf"(?:htpasswd +-\w*n\w* +\S+ +|htpasswd +-\w*b\w* +\S+ +\S+ +|rabbitmqctl (?:add_user|change_password) \S+ +|add-authtoken +|vault login +|openssl\b{OPTIONS}-[kK] +){ARGUMENT}",
         is_literal, "htpasswd -b .htpasswd app {secret}"),
    Rule("password", "sudo -S|-stdin|chpasswd|with-token|secret (?:set|put|create)",
         rf"(?:echo|printf)(?: -n| '?%s'?)? +{ARGUMENT} *\| *(?:sudo -S|(?:sudo )?chpasswd|[^\n|]*(?:-stdin|--with-token|secret (?:set|put|create)))",
         is_literal, "echo '{secret}' | sudo -S true"),
    Rule("password", "sudo -S|-stdin|chpasswd|with-token",
         rf"(?:sudo -S|-stdin|chpasswd|--with-token)(?:{OPTIONS})?<<< *{ARGUMENT}",
         is_literal, "sudo -S true <<< '{secret}'"),
    # A router's configuration. The digit says how the password is encoded.
    Rule("password", r"enable (?:secret|password) |(?:secret|password) [05789] |snmp-server community",
         rf"(?m)(?:^|{BREAK})\s*(?:enable (?:secret|password)(?: \d)?|(?:username [^\n\\]* )?(?:secret|password) [05789]|snmp-server community) +(\S[^\s\\]*)(?: R[OW]\b|\r?$|\\[rn])",
         is_password, "username ops privilege 15 secret 0 {secret}"),
    Rule("password", "PIN ", r"\bPIN (?:code )?(?:(?:for|of|on|to) [^\n.]{1,40}? )?(?:is|was) (\d{4,8})\b",
         bool, "the PIN for the test card is {d6}"),
    Rule("token", "(?:ecovery|ackup) [cC]ode",
         rf"(?:ecovery|ackup) [cC]odes?(?: is| are|:)+{LIST_GAP}({CODE}(?:{LIST_GAP}{CODE})*)",
         lambda codes: bool(re.search(rb"\d\w", codes)), "Recovery codes:\n{h5}-{d5}\n{h5}-{d5}"),
    Rule("password", "snmp(?:walk|get|set|bulk)|_auth ",
         rf"(?:\bsnmp(?:walk|get|set|bulk\w+)\b{OPTIONS}-[Ac] +|config set \S*_auth +){ARGUMENT}",
         is_literal, "snmpwalk -v3 -u app -A {secret} switch"),
    Rule("Kubernetes Secret", "create secret ",
         rf"--from-literal[= ][\"']?[\w.-]+={ARGUMENT}", is_password, "kubectl create secret generic a --from-literal=dsn={secret}"),
    Rule("password", "SecureString",
         rf"ConvertTo-SecureString +(?:-String +)?{ARGUMENT}", is_literal, 'ConvertTo-SecureString "{secret}" -AsPlainText'),
    Rule("password", r"(?i)identified |password +[\\'\"]|password for",
         r"""(?i)\b(?:identified (?:with \S+ )?(?:by|as)(?: password)?|password(?: for \S+ =)?) +(?:\\?'([^'\s][^'\n]*?)\\?'|\\?"([^"\s]+?)\\?")(?:\W|$)""",
         lambda value: is_literal(value) and value[:1] not in b"),+%.", "CREATE USER app IDENTIFIED BY '{secret}';"),
    Rule("password", "IDENTIFIED BY|requirepass|masterauth|rootpw|login ",
         rf"(?:IDENTIFIED BY|requirepass|masterauth|rootpw|\b(?:machine \S+|default)(?:\s|{BREAK})+login \S+(?:\s|{BREAK})+password) +{ARGUMENT}",
         is_literal, "machine example.com login app password {secret}"),
    Rule("password", r":(?:[56]\d\d\d|\*):",
         r"(?m)(?:^|[\s\"'→])[\w.*-]+:(?:[56]\d\d\d|\*):[A-Za-z_*][\w*-]*:[A-Za-z_*][\w.@*-]*:([^\s\"']+)(?:[\"'\r]|$)",
         is_literal, "db:5432:shop:app:{secret}"),
    Rule("password hash", HASH_SCHEME, rf"{HASH_SCHEME}[\w./$=,+:]{{20,}}", bool, "app:$2b$12${token}"),
    Rule("password hash", "md5[0-9a-f]", r"\bmd5[0-9a-f]{32}\b", bool, '"app" "md5{h32}"'),
    Rule("password", r"(?i)pass(?:word|wd|phrase|code| is )|pwd? |pin is ",
         rf"(?i)\b(?:pass(?:word|wd|phrase|code)|pwd?|(?:my|the) (?:pass|pin))(?:(?: is| was| \w+ed)* for [^\s:]{{1,40}}:|(?: (?:for|of|on|to) [^\n]{{1,40}}?)?(?: is| was|'s| to| as| should be| will be)(?: now| still| just| set to)?:?| for [^\n:]{{1,40}}:)? +{IN_SENTENCE}",
         is_password, "the password for the staging database is {secret}."),
    Rule("password", "(?i)pass(?:word|phrase) is",
         r"""(?im)\b(?:my|our|the|root|admin|wifi)(?: \w+)? pass(?:word|phrase) is:? (?:["'`]([^"'`\n]+)["'`]|([a-z-]{5,})(?:[.,!]|$))""",
         is_last_word, "my password is {secret_word}"),
    Rule("password", "(?i) as (?:the |my |a )?pass| is (?:the|my) pass",
         rf"(?i)\s{IN_SENTENCE} (?:as|is) (?:the |my |a )?pass(?:word|phrase)",
         is_password, "use {secret} as the password"),
    Rule("token", "[_-](?:sk|api|key|tok|token|secret|live|pat)[_-]|(?:key|tok|token|secret)_[A-Z0-9]",
         r"\b(?:[a-z0-9]+[_-]){0,2}(?:sk|api|key|tok|token|secret|live|pat)[_-](?:[a-z0-9]{1,6}_)?[A-Za-z0-9]{24}[\w-]*",
         lambda value: is_key(value[-24:]), "acme_live_{h32}"),
    Rule("token", r"(?i)(?:key|token|secret|credentials?)(?: is| was| for| of| to|:? +[\"'`*]|:? +[a-z_-]*\d)",
         rf"(?i)\b(?:key|token|secret|credentials?)(?: (?:for|of) [^\n]{{1,40}}?(?: is| was|:)| is| was| to)?:? +{IN_SENTENCE}",
         is_key, "my API key is {token}"),
    Rule("token", r"(?i) (?:key|token|secret|password) [a-z ,'()-]+(?:[:.!]|—)\s+[\w+/=-]{20}",
         r"(?im) (?:key|token|secret|password) [a-z ,'()-]{1,60}(?:[:.!]|—)\s+([\w+/=-]{20,})\r?$",
         is_key, "Copy the key now, as it is shown once.\n\n{h40}"),
    # Whatever the wording: a made-up word shortly after, or before, what it is called.
    Rule("password", f"{PASSWORD_WORD}[ ,]", rf"{PASSWORD_WORD}{FEW_WORDS}(?:[a-z]+(?::| / ))?{IN_SENTENCE}",
         is_made_up, "the password got changed to {secret} last night"),
    Rule("token", f" {KEY_WORD}(?:[^A-Za-z_]|$)",
         rf" {KEY_WORD}{FEW_WORDS}{LONG_WORD}{WORD_END}|(?:^|\s){LONG_WORD}{CALLED}{KEY_WORD}\b",
         is_long_key, "the key that they sent is {h32}"),
    # Elsewhere a UUID is an id, also after "key".
    Rule("token", rf" {KEY_WORD}(?: is| was|,|:)? +[\"'`]?[0-9a-fA-F]{{4}}",
         rf"(?:(?i:api|access|secret|(?:my|our)(?: \w+)?) {KEY_WORD}| secret)(?: is| was|,|:)? +[\"'`]?(\w{{8}}(?:-\w{{4}}){{3}}-\w{{12}})",
         is_token, "my API key is {h8}-{h4}-{h4}-{h4}-{h12}"),
    # A made-up word after an account's name.
    Rule("password", r"""(?:(?:admin|root|\w@\w[\w.-]*)[ :\\"',]+| on >| / ["'`]?)[A-Za-z!@#$%^&*+_-]*\d""",
         rf"""(?:{ACCOUNT}(?: |:|\\?["'][,:] ?)|(?:{ACCOUNT}|\b(?:user|as) [\w.-]+) / |\b(?i:user|setuser) \S+ on >){NUMBERED}{WORD_END}""",
         is_chosen, "user worker on >{secret} ~jobs:*"),
    Rule("password", r"""["'], ?["'][A-Za-z!@#%^&*-]+\d""", rf"""\b(?:[A-Z]\w+|connect\w*|begin)\((?:["']\w[\w.@-]*["'], ?){{1,2}}{NUMBERED}[,)]""",
         is_chosen, 'connect("kim", "{secret}")'),
    # Capitals, small letters, digits and a sign, as a form demands of a password.
    Rule("password", r"[A-Za-z](?:[!@$%^*][A-Za-z]*\d\d|\d\d+[!@$%^*])",
         r"""(?:^|[\s"'`=:])([A-Z][A-Za-z]{2,}(?:[!@$%^*][A-Za-z]*\d\d+[!@$%^*]*|\d\d+[!@$%^*]+))(?:[\s"'`,;)\\]|\.\s|\.?$)""",
         is_strong, "./connect db Tiger{d6}!"),
    Rule("password", "(?i)(?:credentials|creds|log ?in)(?::| are| is| with| as)|/pass",
         rf"(?i)\b(?:credentials|creds|log ?in|user(?:name)?/pass(?:word)?)(?::| are| is| with| as):? +[\w.@-]+(?: / |[/:]){IN_SENTENCE}",
         is_password, "login: admin / {secret}"),
    Rule("password", "密码|密碼|口令|密钥|秘钥|令牌|パスワード|비밀번호|ароль|asswort|ontrase|ot de passe|enha",
         rf"(?:密码|密碼|口令|密钥|秘钥|令牌|パスワード|비밀번호|ароль|asswort|ontraseña|ot de passe|\b[sS]enha)(?:是|为|為|改成|改为|设为|设置为|就是|は|는|：\s*|“|「| ist | es | est |[ :=])*{IN_SENTENCE}",
         is_password, "数据库密码是{secret}，请连接"),
    Rule("telegram", r"\d:AA", r"\d{8,10}:AA[\w-]{30,}", bool, "{d10}:AA{token}"),
    Rule("mailchimp", r"-us\d", r"\b[0-9a-f]{32}-us\d+\b", bool, "{h32}-us12"),
    Rule("terraform", "atlasv1", r"\w{14}\.atlasv1\.[\w=-]{30,}", bool, "{a14}.atlasv1.{token}"),
    Rule("airtable", r"\.[0-9a-f]{8}", r"\bpat\w{14}\.[0-9a-f]{64}", bool, "pat{a14}.{h64}"),
]
# fmt: on
