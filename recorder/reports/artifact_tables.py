"""How documents and answers are known for one type of artifact."""

from recorder.reports.model import ArtifactType, Priority

PRIORITIES: dict[ArtifactType, Priority] = {
    "design_spec": "P0",
    "adr": "P0",
    "implementation_plan": "P1",
    "review_findings": "P1",
    "technical_comparison": "P2",
    "requirement_qa": "P2",
    "custom": "P2",
}

# Words of a document's file name, title or folder, tried in that order.
DOCUMENT_WORDS: dict[ArtifactType, str] = {
    "adr": r"\b(?:adrs?|decision records?|architecture decisions?|decisions)\b|决策",
    "design_spec": r"\b(?:designs?|specs?|specification|architecture|rfcs?|proposal)\b|设计|架构",
    "implementation_plan": r"\b(?:plans?|roadmap)\b|计划",
    "review_findings": r"\b(?:reviews?|audit|findings)\b|审查|评审",
    "technical_comparison": r"\b(?:comparison|compared|vs|versus|evaluation|trade ?offs)\b|对比|比较|选型",
    "requirement_qa": r"\b(?:requirements|prd|faq|questions)\b|需求|问答",
}
ADR_SECTIONS = r"(?ims)^#+ *(?:context|背景)\b.*^#+ *(?:decision|决策|决定)\b"
# A project's furniture, and a site's pages: changes to these are the work, not its record.
ORDINARY_DOCUMENTS = (
    r"(?i)(?:^|/)(?:readme|changelog|changes|history|license|contributing|code_of_conduct"
    r"|security|claude|agents|skill|memory|pull_request_template)(?:[._-][\w-]+)?\.\w+$"
    r"|(?:^|/)(?:\.claude|\.github|node_modules|content|_posts|fixtures|testdata)/"
)

ASKS_REVIEW = r"(?i)^/?(?:[\w-]+[: -]){0,3}(?:review|audit)\b|审查|评审"
ASKS_COMPARISON = (
    r"(?i)\b(?:compare|comparison|vs\.?|versus|trade-?offs?|pros and cons|difference between"
    r"|which (?:\w+ ){0,3}(?:is|should|would|to)|should (?:i|we) use)\b|对比|比较|选型|哪个|区别|还是"
)
TABLE = r"(?m)^ *\|? *:?-{3,}:? *\|"
WEIGHS = (
    r"(?im)^[#*| -]+(?:cons\b|缺点|(?:option|approach|方案) ?[b2二]\b)"
    r"|^\| *(?:approach|library|方案)|\| *(?:cons|缺点) *\|"
)

OFFER = (
    r"(?i)^(?!.*\bor\b)(?:.*\b(?:want|like) me to|shall i|should i (?:go|proceed|continue|commit))"
    r"|anything else|(?:look|sound)s? (?:good|right|ok)|还有什么|要不要我|需要我"
)

ONLY_CHANGES = "Only the passages that this task wrote into an existing document."
DECISIONS_TITLE = "Decisions"
FINDINGS_TITLE = "Review findings"
# The model passes on one of our own offers.
EARLIER_WORK = r"(?i)session-recorder|\b(?:earlier|previous|past) (?:solution|attempt)|(?:之前|以前|已有)的?(?:解决)?方案"
QUESTIONS_TITLE = "Questions and answers"
PLAN_TITLE = "Approved plan"
