"""Made-up secrets, built at run time so that no scanner finds one in the repository."""

import random
import re
import string

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "u": string.ascii_uppercase + string.digits,
    "d": string.digits,
    "l": string.ascii_lowercase,
    "b": string.ascii_letters + string.digits + "+/",
    "w": string.ascii_letters + string.digits + "_-",
}
WORDS = ["tiger", "maple", "orbit", "velvet", "harbor", "quartz", "lemon", "falcon"]
FIELD = re.compile(r"\{(secret_word|secret|token|[ahudlbw]\d+)\}")


def fill(sample, seed=0):
    """The sample with its fields filled in, and the list of what went into them."""
    chance = random.Random(f"{seed}{sample}")
    parts = []

    def part(match):
        parts.append(_made_up(match[1], chance))
        return parts[-1]

    return FIELD.sub(part, sample), parts


def _made_up(field, chance):
    first, second = chance.sample(WORDS, 2)
    if field == "secret_word":
        return first + second
    if field == "secret":
        number = chance.randrange(10, 9999)
        return chance.choice(
            [
                f"{first}{number}",
                f"{first.title()}{chance.choice('!@*%^')}{second}{number}",
                f"{first}-{second}-{number}",
                f"{first.title()}{number}!",
                _made_up("a14", chance) + "7",
            ]
        )
    if field == "token":
        field = "a32"
    return "".join(chance.choices(ALPHABETS[field[0]], k=int(field[1:])))


def github_token(seed=0):
    return fill("ghp_{a36}", seed)[0]


def survives(parts, text):
    """Whether any eight characters in a row of a made-up secret are left."""
    return any(
        part[start : start + 8] in text
        for part in parts
        if len(part) > 4
        for start in range(max(len(part) - 7, 1))
    )
