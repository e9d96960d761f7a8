"""The wording of auto-execute. A switch must be a whole clause of the user's own."""

# A prompt with none of these needs no closer look.
CUES = (
    *("auto", "manual", "just ", "ask", "decide", "confirm", "check with", "your call"),
    *("自动", "直接", "问我", "权限", "决定", "确认", "手动", "看着办", "做主"),
)

LEAD_IN = (
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|sure|please|pls|now|just|also|alright|fine|from now on"
    r"|this time|for this one|let's|lets|can you|could you|you can|i want you to|go ahead) )*"
)
TAIL = (
    r"(?: (?:please|pls|now|already|again|anymore|any more|thanks|from now on|from here(?: on)?"
    r"|for (?:now|this|this one|this task|this session|the rest(?: of \w+ \w+)?)|this time|today))*"
)
MODE = r"(?:the )?(?:full(?:y)?[ -])?auto(?:matic|[ -]?execut(?:e|ion)|pilot)?(?:[ -]mode)?"

ON_ENGLISH = "|".join(
    [
        r"just (?:do it|get it done|go ahead|go for it|get on with it)(?: all| yourself)?",
        r"(?:auto|autopilot)[ -]mode(?: on)?|auto[ -]?execute(?: mode)?(?: on)?|auto on|full auto",
        rf"(?:switch|go|change) (?:in)?to {MODE}|(?:turn|switch) {MODE} on",
        r"(?:turn on|switch on|enable|activate|enter|use|go|work in|run in) "
        r"(?:full(?:y)? auto(?:matic)?|auto[ -]?(?:mode|execute(?: mode)?)|autopilot)",
        r"(?:don'?t|do not|no need to|never) (?:bother )?ask(?:ing)? me"
        r"(?: (?:anything|any(?: more)? questions|questions|first|every time|each time"
        r"|for (?:confirmation|permission|approval)|to confirm|about (?:it|anything|every \w+)))?",
        r"(?:stop|quit) asking(?: me)?(?: questions| for (?:confirmation|permission))?",
        r"no need to (?:ask|confirm|check with me)",
        r"(?:you decide|decide (?:for )?yourself)(?: everything)?",
        r"(?:do|finish|proceed|continue|go ahead)(?: it| this| everything| it all)? "
        r"without asking(?: me)?",
    ]
)
OFF_ENGLISH = "|".join(
    [
        r"(?:(?:go |switch |change )?(?:back )?to |use |enable |enter )?manual(?:[ -]mode)?(?: on)?",
        rf"(?:stop|exit|leave|end|quit|cancel|disable|turn off|switch off|no more|no) {MODE}",
        rf"(?:don'?t|do not|stop) (?:use|using) {MODE}",
        rf"(?:(?:turn|switch) )?{MODE} off",
        r"(?:always )?(?:ask|check with|confirm with) me (?:first|again|before .*|each time)",
        r"(?:start|go back to|resume) (?:asking|confirming)(?: me)?(?: .*)?",
        r"(?:don'?t|do not) just do it",
    ]
)

LEAD_IN_CHINESE = r"(?:好的?|行|嗯|那么?|请|麻烦|你|就|都|也|先|现在|以后|之后|接下来|后面|剩下的|这次|可以|给我|帮我|\s)*"
TAIL_CHINESE = r"(?:了|吧|啊|呀|哈|啦|一下|就行|就好|就可以|即可|好了|\s)*"
ON_CHINESE = "|".join(
    [
        r"(?:开启|打开|进入|启用|切换?[到成为]|改[成为]|用)?(?:全自动(?:模式|执行)?|自动(?:执行)?模式)",
        r"(?:开启|打开|启用)自动执行",
        r"全自动地?(?:帮我|给我|把|完成|搞定|做完|跑完|处理|修复)[^的]*",
        r"直接(?:执行|做|干|开干|搞定)|放开权限|权限放开",
        r"(?:[^要能是为如怎]*)(?:不用|不要|不必|无需|不需要|别)(?:再|每次都?|总是|老是?)?(?:问我|找我确认|跟我确认)"
        r"(?:了)?(?:直接(?:执行|做|干|改))?",
        r"(?:[^要能是为如怎不别]*)你(?:自己|来)?(?:决定|做主)就[好行]|自己决定|看着办",
    ]
)
OFF_CHINESE = "|".join(
    [
        r"恢复(?:手动)?确认|(?:恢复|回到|切换?回?[到成为]?|改[回成为]|用|开启)?手动(?:模式|确认)|恢复手动",
        r"(?:关闭|关掉|停止|退出|取消|结束|不要|别|别再|不用)(?:再|用)?全?自动(?:执行)?(?:模式)?",
        r"把?全?自动(?:执行)?(?:模式)?(?:关掉|关闭|关|停掉)",
        r"(?:还是|要|记得|每一?步都?|[^不别]{0,8}前)*先?(?:问问?我|[跟和找]我确认)",
        r"(?:不要|别)直接执行",
    ]
)
ON = f"{LEAD_IN}(?:{ON_ENGLISH}){TAIL}|{LEAD_IN_CHINESE}(?:{ON_CHINESE}){TAIL_CHINESE}"
OFF = (
    f"{LEAD_IN}(?:{OFF_ENGLISH}){TAIL}|{LEAD_IN_CHINESE}(?:{OFF_CHINESE}){TAIL_CHINESE}"
)
POLITE_REQUEST = r"(?:can|could) you "
# "Dark mode, light mode, auto mode" is a list.
OTHER_MODES = r"\bmodes\b|\b(?:dark|light|sleep|night|eco|manual) mode|(?:深色|浅色|夜间|手动|半自动)"

RECOMMENDED = r"(?i)recommended|推荐"
NOT_RECOMMENDED = r"(?i)(?:not|n't|less|un)[ -]?recommended|不(?:太)?推荐"
# Any of these in a question or its options leaves the question to the user.
FOR_THE_USER = (
    r"(?i)\b(?:delet|remov|dropp?|destr[ou]|wip(?:e|ing)|eras|purg|truncat|overwrit|discard"
    r"|irreversib|permanent|revok|terminat|uninstall|prun|shred|clobber|nuk|decommission"
    r"|rotat|refund|charg|purchas|publish|deploy|revert|reset|rebas|squash|amend|kill)"
    r"(?:e|es|ed|ing|ion|ions|al|s|y|yed|ying|ctive|le|ly|ten|ment)?\b"
    r"|\b(?:rm|rmdir|mkfs|force|forced|push|pushing|prod|production|pay|unrecoverable)\b"
    r"|\b(?:rewrit\w+|rewrite) (?:\w+ )?history|\b(?:tear|shut)(?:ting|ing)? ?down\b"
    r"|\b(?:cannot|can't|can not|no way to) (?:be )?(?:undo|undone|recover\w*|restor\w+|revers\w+)"
    r"|\b(?:data loss|no backup|without (?:a )?backup|be lost|lose|loses|roll ?back)\b"
    r"|\b(?:clear|empty|flush|replace|recreate|reformat|format|clean)\b.{0,30}"
    r"\b(?:data|database|db|table|bucket|disk|drive|volume|records|existing|untracked)"
    r"|\b(?:send|email|notify)\b.{0,40}\b(?:customers?|users|clients?|everyone|subscribers)"
    r"|\b(?:run|apply)\b.{0,30}\bmigrations?\b|\bmerge\b.{0,30}\b(?:main|master|pr)\b"
    r"|\b(?:approve|accept|proceed with|go ahead with)\b.{0,20}\bplan\b|\bgrant\b"
    r"|删|清空|清除|清理|覆盖|销毁|移除|抹掉|格式化|重置|回滚|强推|强制|推送|不可逆|永久|丢弃|丢失"
    r"|无法(?:恢复|撤销)|不可(?:恢复|撤销)|生产|线上|上线|发布|部署|卸载|付款|支付|扣费|退款|群发|批准"
)
