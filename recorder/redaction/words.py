"""The words by which names and values are judged, all in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A pattern that is in every name that may hold a secret, but for "session".
NAME_HINT = (
    "(?:pass(?:w(?:or)?[dt]|phrase|code)?|pwd?|secret|token|key|auth(?:orization)?"
    "|cred(?:ential)?|salt|pepper|sig(?:nature)?|j_?session_?id|sessid|\\.sid|cookie"
    "|bearer|jwt|mnemonic|seed(?:phrase)?|psk|webhook|_pat|pin|otp|cvv|contrasena|r\\.login)s?"
)

# A name that ends so holds a secret, whatever the value looks like.
SURE_ENDINGS = tuple(
    _words(
        """password passwd passwort passphrase passcode pwd secret apikey apitoken
        authtoken accesstoken refreshtoken bottoken accesskey secretkey privatekey
        privkey masterkey encryptionkey signingkey accountkey authkey appkey licensekey
        sharedkey secretkeybase clientkeydata mnemonic seedphrase requirepass masterauth
        storepass keypass sshpass dbpass rootpw bindpw contrasena"""
    )
)
SURE_WORDS = _words("pass pw psk")
PHRASE_ENDINGS = ("phrase", "mnemonic")
# These also name things in parsers and tables, so the value must look like a secret.
LIKELY_WORDS = _words(
    "token credential credentials creds auth authorization bearer jwt pepper"
)
LIKELY_ENDINGS = (
    "token",
    "phpsessid",
    "jsessionid",
    "connectsid",
    "subscriptionkey",
    "sonarlogin",
)
NUMBER_WORDS = _words("pin otp totp cvv")
# With these the value must look random.
POSSIBLE_WORDS = _words(
    "key keys secrets tokens passwords salt sig signature cookie session seed webhook pat"
)
# Words after the telling one that change nothing.
NEUTRAL_WORDS = _words(
    """value val str string text plain plaintext raw b base hex enc encoded data prod
    production dev test staging live local old new v confirm confirmation hash""",
)
# Words after the telling one that say the value is only about a secret.
ABOUT_WORDS = _words(
    """id ids name names file files path dir url uri endpoint host port type kind count
    length len size limit max min ttl expiry expires expiration timeout field header
    prefix suffix pattern regex format label hint prompt placeholder message error env
    var ref arn version algorithm alg method mode provider policy required enabled
    sock socket helper command cmd fingerprint user username email domain at uuid sha
    commit checksum digest usage budget bytes""",
)
# Words before "key" or "token" that make it no secret.
HARMLESS_QUALIFIERS = _words(
    """public pub publishable primary foreign sort partition cache idempotency row
    object s index lookup group map dict hot short unique dedup translation
    page next continuation cursor pagination cancellation max min num eos bos pad unk
    sep cls mask start end stop design host gpg issue project site has is use no show
    first second last ask""",
)

# Values that stand for a secret, or for its absence.
STAND_INS = _words(
    """true false null none nil undefined yes no on off empty unset required optional
    redacted hidden masked removed omitted placeholder todo tbd n/a na string str text
    include omit same-origin inherit default auto enabled disabled password passwd pass
    pwd secret token key apikey api_key api-key value bearer basic example fail""",
)
STAND_IN_PATTERN = rb"""(?ix)
    \$\{.* | \$\(.* | \$[a-z_]+(?-i:[A-Z_0-9]*) | \$\d | \$[a-z_]+(?:::|->).* | \d{1,2}(?:\.\d+)+ | 0x[\da-f]{1,8} | \$env:\w+ | \{\{.* | \#\{.*
  | \{[a-z_][\w.\[\]'"()]*\}? | \{\d*\} | <[\w -]*(?:>\]?(?:@.*)?)? | <%.* | \[[a-z_ -]*\]
  | (?:%(?:\(\w+\))?[sdrvq]:?)+ | %\w+% | @?[*x.:\#_?-]+ | (?:\xe2\x80[\xa2\xa6])+
  | [\w-]{0,16}(?:\.\.\.|\xe2\x80\xa6|\*{3,})\w{0,4}
  | (?:[a-z]+[_-]){0,2}(?:your|insert|replace|enter)[a-z]*(?:[ _-][a-z]+)+
  | your[a-z]+ | [a-z_-]+[_-]here | __[a-z_]+__ | !(?:ref|sub|vault|secret|env)
  | (?:op|vault|https?|file)://[^@]* | arn:.* | (?:env|os\.environ)[:/]\w+
"""
# Bare words that code and prose put where a password could stand.
ORDINARY_WORDS = _words(
    """int bool boolean bytes any object number float char varchar unknown never void
    secretstr anystr self this new await async lambda function not input data val
    other result args arg config options params env user current old raw plain hashed
    hash the and for with from that what wrong incorrect invalid correct valid missing
    expired changed reset stored set saved sent used being still now also too weak
    strong short long blank provided given needed ignored encrypted protected failed
    error denied prompt field file stdin flag option argument parameter here there
    below above again same different unchanged generated random secure insecure ok
    visible exposed leaked logged rejected accepted checked found present available
    working updated rotated revoked hardcoded plaintext case-sensitive name none""",
)
# Too common to remove wherever they appear, even if a secret variable holds one.
COMMON_VALUES = STAND_INS | _words(
    """postgres postgresql mysql mariadb mongodb redis rabbitmq docker ollama localhost
    development production staging testing keyring keychain oauth2 github ubuntu""",
)
# A value that says that it is made up.
FIXTURE_PATTERN = (
    r"(?i)(?<![a-z])test|example|dummy|fake|mock|sample|change_?me|invalid|foobar"
    r"|^(?:abc|123456)"
)
# Near these, a long run of hex digits is no digest.
KEY_WORDS = _words(
    """key keys apikey api token tokens secret secrets password auth login credential
    credentials access encryption signing""",
)
# Prefixes of random identifiers and digests.
IDENTIFIER_WORDS = _words(
    """id ids uid uuid guid req request msg message toolu srvtoolu call resp rs fc ws
    chatcmpl cmpl run thread asst file batch trace span evt event txn order cus pi ch
    sha md hash digest checksum integrity etag fingerprint commit nonce cursor pk
    public pub address tx rev revision version build chunk session agent task dpl prj
    boundary h cid oid ray cache""",
)
# Words that say nothing of a `<private>` text.
SMALL_WORDS = _words(
    """about after also and any are been before but can could does dont for from had has
    have her here him his how into its just mrs name not now only our please private
    redacted she should some than that the their them then there these they this use was
    were what when where which who why will with would yes you your""",
)
