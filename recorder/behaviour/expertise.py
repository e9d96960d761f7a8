"""Expertise belongs to a domain: what a user states of it, and when the domain returns."""

from collections.abc import Iterable, Mapping

from recorder.text.patterns import pattern
from recorder.wording.clauses import Clause, clauses

# For "I am not technical": it holds wherever nothing more exact is known.
TECHNOLOGY = "technology"
NAME_WORDS = 3
NAME_LIMIT = 40
TEXT_LIMIT = 4_000
WORD = r"[a-z0-9.][a-z0-9+#.-]*"

# The statements are compiled only for a clause that has one of each of these.
ABOUT_ONESELF = (
    r"\b(?:i|im|ive|my|me)\b|^as |here$|basics|^first time|^never |new to|started|beginner|newbie"
    r"|novice|noob|我|本人|基础|^刚|^第一次"
)
ABOUT_A_LEVEL = (
    r"new (?:to|at|with)|beginner|newbie|novice|noob|never |know|familiar|basics|expert|experience"
    r"|years|decade|learning|first time|technical|senior|comfortable|intermediate|advanced|not a "
    r"|understand|fluent|proficient|(?:i'm|i am|as) a|good |background|no idea|started|like i"
    r"|a living|professionally|been |[懂熟刚年]|新手|小白|初学|精通|专家|经验|基础|接触|[用学写]过|第一次"
    r"|不会|了解|老手|程序员|资深|会一|擅长|入门|菜鸟|工程师|一窍不通"
)

I_AM = r"(?:i'?m|i am|^as)(?: (?:bit|rather|somewhat|super|still|just|also|a|an|very|really|pretty|quite|fairly|totally|total|completely|complete|absolute|brand|kinda|kind of|relatively|already))*"
I_HAVE = r"(?:i'?ve|i have|i)"
IN = r"(?:to|in|at|with|on|of|about|when it comes to|using|writing)"
NOVICE = r"(?:beginner|newbie|novice|noob)"
UTTER = r"(?:(?:total|complete|absolute|brand)(?:ly)? )?"
USED = r"(?:using|used|touched|writing|written|doing|done|running|learning|coding in|work\w+ (?:with|in|on))"
YEARS = r"(?:over )?(?:\d\d\+?|[3-9]\+?|three|four|five|six|seven|eight|nine|ten|many|several) years"
FEW_WORDS = r"((?:[\w+#.-]+ ){0,2})"
# Where the wording alone could be about anything, only a domain of the table counts.
KNOWN = r"(?P<known>[\w+#. -]+?)"
MYSELF = r"(?:我们?|本人)(?:从来|是|还是|还|也|对|对于|在|其实|完全|真的|已经|平时|之前|以前|个|一个|一名|\s)*"
YEARS_CHINESE = r"(?:\d\d|[3-9三四五六七八九十多]+)\s*[多几]?年多?"
NOT_TECHNICAL = rf"{I_AM} (?:not (?:very |that |a )?|non-?)(?:technical|programmer|developer|coder)|我不是程序员"

# The first that matches decides. Its group names the domain.
STATEMENTS = {
    "beginner": [
        rf"{I_AM} (?:{NOVICE}|new|unfamiliar) {IN} (.+)|^{UTTER}(?:{NOVICE} {IN}|new to) (.+)",
        rf"{I_AM} (?:not|no)(?: very| that| really| too| an)* (?:familiar|experienced|expert|comfortable|good) {IN} (.+)",
        rf"{I_AM} (?:not an?|no) ((?:[\w+#.-]+ ){{1,2}})(?:expert|person|guy|developer|programmer)\b",
        rf"^{UTTER}{FEW_WORDS}{NOVICE} here|{I_AM} {FEW_WORDS}{NOVICE}\b",
        rf"i (?:don'?t|do not|barely) (?:really )?(?:know|understand|get) {KNOWN}(?: at all| well| very well)?$",
        rf"(?:i (?:don'?t|do not) have (?:any|much)|{I_HAVE} (?:no|zero|little|very little)) (?:experience|background|knowledge) {IN} (.+)",
        rf"{I_HAVE} (?:no|zero) (.+) (?:experience|background|knowledge)|{I_HAVE} no idea how (\S+) works?$",
        r"^explain (.*?) ?(?:to me )?like i'?m (?:five|5|a beginner)",
        rf"(?:{I_AM}|(?:{I_HAVE} |^)(?:only )?(?:just|recently) started) (?:learning|(?:getting started|starting(?: out)?) with) (.+)",
        rf"(?:{I_HAVE} (?:only )?(?:just|recently) started|(?:my |^)first time) (?:using|with|writing) (.+)",
        rf"(?:^|i )never {USED} (.+) before|(?:i'?ve|i have) never {USED} (.+)",
        rf"i never {USED} {KNOWN}$",
        r"i (?:know (?:almost )?nothing|don'?t know (?:anything|much)) about (.+)",
        rf"^{KNOWN} (?:is|are) (?:\w+ )?new to me",
        rf"{I_HAVE} (?:only )?been (?:using|writing|learning|coding in) (.+) for (?:a few|a couple of|an?|two|three|\d) (?:day|week|month)s?",
        rf"{MYSELF}不(?:太|怎么|是很)?[懂会]写?(技术|编程|代码)",
        rf"{MYSELF}没有?(?:任何|什么)?(.{{1,20}}?)(?:基础|经验|背景)",
        rf"{MYSELF}(.{{0,20}}?)(?:方面|领域)?的?(?:是|还是)?个?(?:新手|小白|菜鸟|初学者|零基础)",
        rf"^(.{{1,12}}?){MYSELF}(?:新手|小白|零基础|不太?[懂熟]悉?|一窍不通|没用过)$",
        rf"(?:^|{MYSELF})(?:刚刚?(?:开始)?(?:学习?|接触|入门)|第一次(?:用|接触|写))(.+)",
        rf"{MYSELF}(?:不(?:太|怎么|是很)?(?:懂|熟悉?|了解)|从?没有?(?:用|学|写|接触)过)(.+)",
        rf"{MYSELF}(.{{1,20}}?)(?:完全|一点[也都]?)?(?:不(?:太|是很)?(?:懂|熟悉?|了解)|一窍不通)",
    ],
    "intermediate": [
        rf"i know (?:a little|a bit of|some) {KNOWN}$",
        rf"{I_AM} (?:intermediate|(?:somewhat |reasonably )familiar|comfortable)(?: level)? {IN} (.+)|{I_AM} intermediate (.+)",
        rf"(?:i know (?:the basics|a bit|a little)|{I_HAVE} some experience) {IN} (.+)",
        rf"{I_AM} {KNOWN} (?:developer|engineer|programmer|dev)\b",
        rf"{I_HAVE} {USED} (.+) (?:a bit|a little|for (?:a|one|two|[12]) years?)",
        rf"{MYSELF}(?:[会懂]一[点些]|了解一[点些])(.+)|{MYSELF}(.{{1,20}}?)有一[点些定](?:了解|基础|经验)",
    ],
    "expert": [
        rf"{I_HAVE} been an? (.+) (?:developer|engineer|programmer) for {YEARS}",
        rf"{I_AM} (?:expert|experienced|advanced|proficient|fluent|familiar|good|well[ -]versed) {IN} (.+)",
        rf"{I_AM} (?:senior|expert|experienced|seasoned|advanced|staff|principal|professional) (.+)",
        rf"{I_AM} (dba|data scientist|sysadmin)\b|^(?:senior|experienced) (.+) here$",
        rf"{I_HAVE} (?:extensive|deep|lots of|a lot of|plenty of|{YEARS}(?: of)?) experience {IN} (.+)",
        rf"{I_AM} {FEW_WORDS}(?:expert|veteran|maintainer)\b",
        r"i know (.+) (?:(?:very|really|pretty) well|well|inside out|inside and out)",
        rf"{I_HAVE} (?:been )?{USED} (.+) for (?:{YEARS}|years|(?:over )?a decade)",
        rf"{I_HAVE} {YEARS}(?: of)? (.+) experience",
        rf"{I_HAVE} {YEARS} (?:of|in|with) {KNOWN}$",
        r"i (?:write|do|use|teach|work with) (.+) (?:for a living|professionally)",
        r"^(?:please |just |you can )*(?:skip|spare me|(?:no need to|don'?t) explain|i don'?t need) the ((?:\w+ )?)basics",
        rf"{MYSELF}(?:精通|擅长|(?:很|非常)熟悉|资深的?)(.+)",
        rf"{MYSELF}(.{{0,20}}?)(?:方面|领域)?的?(?:专家|老手|(?:很|非常)熟悉?)",
        rf"{MYSELF}[用写做搞干][了过]\s*{YEARS_CHINESE}的?(.+)|{MYSELF}有\s*{YEARS_CHINESE}的?(.+)经验",
        rf"{MYSELF}[用写做搞](.{{1,20}}?)(?:已经)?有?\s*{YEARS_CHINESE}了",
        r"^请?(?:跳过|不用(?:讲|解释)|别讲)(.{0,12}?)的?基础",
    ],
}
# "I'm good with option 2" states a level only of a domain in the table.
AGREEMENT = r"\b(?:good|comfortable) with\b|\bfamiliar with the\b"
# A domain's name ends before any of these.
NAME_END = (
    r"\s(?:before|yet|here|at all|though|please|because|for|in|on|as|so|who|which|that|how|why|what"
    r"|professionally|daily|developer|engineer|programmer|user|dev|experience|stuff|things|myself|now|i|can|could)\b"
    r"|[的了吧啊请帮但所]|开发|经验|工程师|方面"
)
# What the user is new to is no field of knowledge.
NOT_A_DOMAIN = (
    r"(?:this|that|these|it|here|your|our|my|you|all|any|why|how|what|whether|if|not|no|either|both|whatever|whichever|a|an)\b.*"
    r"|.*\b(?:team|company|project|repo|repository|codebase|job|town|city)|[这那你他她为怎如不].*|.*(?:同事|朋友|老板|客户|用户|领导|学生|[爸妈]).*"
)

# Each domain's other names, and words that mean a request is about it.
DOMAINS = {
    TECHNOLOGY: "tech programming coding code computers software 技术 编程 代码",
    "kubernetes": "k8s kubectl helm kustomize minikube pod pods ingress crashloopbackoff configmap",
    "docker": "dockerfile docker-compose containers 容器",
    "python": "pytest pip pyproject asyncio venv django flask fastapi",
    "javascript": "js node nodejs node.js npm yarn pnpm",
    "typescript": "ts tsc tsconfig",
    "react": "reactjs jsx tsx usestate useeffect next.js nextjs redux",
    "vue": "vuejs vue.js nuxt",
    "css": "tailwind flexbox sass scss stylesheet",
    "frontend": "front-end html 前端",
    "backend": "back-end 后端",
    "rust": "cargo rustc tokio clippy",
    "go": "golang goroutine goroutines go.mod",
    "java": "jvm maven gradle",
    "c++": "cpp cmake",
    "c#": "csharp .net dotnet",
    "swift": "swiftui xcode ios",
    "android": "kotlin 安卓",
    "ruby": "rails",
    "php": "laravel",
    "sql": "database databases dba postgres postgresql mysql sqlite 数据库",
    "git": "rebase cherry-pick github",
    "linux": "sysadmin bash shell systemd ubuntu unix 命令行",
    "aws": "ec2 s3 iam cloudformation",
    "terraform": "opentofu tfstate",
    "networking": "dns tcp tls nginx 网络",
    "security": "cryptography oauth xss csrf 安全",
    "machine learning": "ml deep_learning neural_network pytorch tensorflow sklearn 机器学习 深度学习",
    "data analysis": "pandas numpy data_scientist data_science statistics 数据分析",
    "regex": "regexp regexes regular_expression regular_expressions 正则 正则表达式",
}
# A level in one of these says nothing of the domain that lists it.
PRODUCTS = {
    "postgresql": "postgres psql sql",
    "mysql": "mariadb sql",
    "next.js": "nextjs",
    **dict.fromkeys(("django", "flask", "fastapi", "asyncio", "pandas", "numpy"), ""),
    **dict.fromkeys(("helm", "nginx", "kotlin", "rails", "laravel", "redux"), ""),
    **dict.fromkeys(("tailwind", "pytorch", "tensorflow", "gradle", "cmake"), ""),
}
# Ordinary words, which name their domain only where the user states a level.
AMBIGUOUS = {"go", "code", "shell", "tech", "代码"}
AS_A_NAME = (
    r"[^.!?\s]\s*\b{title}\b|(?:\bin |用\s*){name}\b"
    r"|(?i:\b{name}\s*(?:code|program|module|service|project|channel|script|语言|的))"
)


def stated_levels(prompt: str, goal: str) -> dict[str, str]:
    """A statement that names no domain is about the prompt's, or else the task's."""
    levels: dict[str, str] = {}
    for level, named in filter(None, map(_statement, clauses(prompt))):
        topic = (_known_domains(prompt) or _known_domains(goal))[:1]
        levels |= dict.fromkeys(_named_domains(named) if named else topic, level)
    return levels


def _statement(clause: Clause) -> tuple[str, str] | None:
    """The level that a clause states, and the words that name its domain."""
    text = clause.text
    if not (
        pattern(ABOUT_A_LEVEL).search(text) and pattern(ABOUT_ONESELF).search(text)
    ):
        return None
    if pattern(NOT_TECHNICAL).search(text):
        return "beginner", TECHNOLOGY
    for level, statements in STATEMENTS.items():
        for statement in statements:
            is_its_language = statement.isascii() != clause.is_chinese
            if not (match := is_its_language and pattern(statement).search(text)):
                continue
            named = "".join(filter(None, match.groups())).strip()
            if KNOWN in statement and not _is_known(named):
                continue
            is_domain = _is_known(named) or _known_domains(named)
            only_agrees = not is_domain and pattern(AGREEMENT).search(text)
            return None if only_agrees else (level, named)
    return None


def _is_known(name: str) -> bool:
    return canonical(name) in DOMAINS or canonical(name) in PRODUCTS


def _named_domains(named: str) -> list[str]:
    name = pattern(NAME_END).split(f" {named} ")[0].strip()
    name = name.removeprefix("the ").removeprefix("using ")
    if pattern(NOT_A_DOMAIN).fullmatch(name) or "▯" in name:
        return []
    if _is_known(name):
        return [canonical(name)]
    is_name = name and len(name.split()) <= NAME_WORDS and len(name) <= NAME_LIMIT
    return _known_domains(name) or ([name] if is_name else [])


def canonical(name: str) -> str:
    name = " ".join(name.lower().split())
    if name in DOMAINS or name in PRODUCTS:
        return name
    known = (*PRODUCTS, *DOMAINS)
    return next((domain for domain in known if name in _names(domain)), name)


def _names(domain: str) -> list[str]:
    others = DOMAINS.get(domain) or PRODUCTS.get(domain, "")
    return [domain, *(name.replace("_", " ") for name in others.split())]


def _known_domains(text: str) -> list[str]:
    return _mentioned(text, DOMAINS)


def _mentioned(text: str, domains: Iterable[str]) -> list[str]:
    text = text[:TEXT_LIMIT]
    lower = text.lower()
    words = " ".join(word.rstrip(".-") for word in pattern(WORD).findall(lower))

    def is_there(name: str) -> bool:
        if name in AMBIGUOUS:
            is_candidate = f" {name} " in f" {words} "
            as_name = AS_A_NAME.format(name=name, title=name.title())
            return is_candidate and bool(pattern(as_name).search(text))
        return f" {name} " in f" {words} " if name.isascii() else name in lower

    exact = (domain for domain in domains if domain != TECHNOLOGY)
    return [domain for domain in exact if any(map(is_there, _names(domain)))]


def levels_for(prompt: str, remembered: Mapping[str, str]) -> dict[str, str]:
    """The remembered levels that bear on this prompt."""
    domains = remembered and (_mentioned(prompt, remembered) or [TECHNOLOGY])
    return {domain: remembered[domain] for domain in domains if domain in remembered}
