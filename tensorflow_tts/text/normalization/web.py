"""E-mail addresses, links, file names, handles and hashtags."""

import re

from tensorflow_tts.text.normalization import numbers
from tensorflow_tts.text.normalization.rules import Match, rule
from tensorflow_tts.text.tables import table, word_set

_ENDINGS = (
    "com|org|net|edu|gov|mil|int|info|biz|io|ai|app|dev|xyz|tv|fm|co|uk|ca|au|nz|de|fr|jp|cn|eu|"
    "nl|ru|ch|ie|ly|gg|example|test|online|tech|blog|txt|pdf|docx?|xlsx?|csv|tsv|html?|json|xml|"
    "ya?ml|png|jpe?g|gif|wav|mp[34]|zip|exe|py|js|md"
)
_HOST = r"[A-Za-z0-9][\w-]{0,62}(?:\.[\w-]{1,63}){0,8}"
_PATH = r"(?::\d{1,5})?(?:(?:/|[?#](?=\w))(?:[\w/.?#&=%+~@:-]{0,2000}[\w/])?)?"
_MARKS = table(
    ".=dot, /=slash, @=at, -=dash, _=underscore, :=colon, ?=question mark, #=hash, &=and, "
    "%=percent, +=plus, ~=tilde"
) | {"=": "equals"}
_SPELLED = word_set("io ai uk us ca au eu de ie edu api faq en id exe py")


def _say(address: str) -> str:
    words = []
    for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|\d+|.", address):
        if part.isdigit():
            short = len(part) <= 2 and part[0] != "0"
            is_year = re.fullmatch(r"(?:19|20)\d\d", part)
            say = numbers.cardinal if short else numbers.year if is_year else numbers.digits
            words.append(say(part))
        elif not part.isalpha():
            words.append(_MARKS.get(part, part))
        elif len(part) == 1 or part.lower() in _SPELLED or re.fullmatch("(?i)[^aeiouy]+", part):
            words.append(numbers.letters(part))
        else:
            words.append(part.lower())
    return " ".join(words)


@rule(rf"(?<![\w.+-])(?:mailto:)?(\w[\w.+-]{{0,63}}@{_HOST}\.[A-Za-z]{{2,24}})\b")
def _email(match: Match) -> str:
    return _say(match[1])


@rule(
    rf"(?<![\w.-])(?:(?i:https?|ftp)://({_HOST}{_PATH})"
    rf"|((?:(?i:www)\.{_HOST}|{_HOST}\.(?:{_ENDINGS}|COM|ORG|NET)\b){_PATH}))"
)
def _link(match: Match) -> str:
    return _say((match[1] or match[2]).rstrip("/"))


@rule(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)")
def _ip_address(match: Match) -> str:
    return " dot ".join(numbers.digits(part) for part in match[0].split("."))


@rule(r"(?<![\w&])([@#])([A-Za-z]\w{0,60})\b")
def _handle(match: Match) -> str:
    return f"{'at' if match[1] == '@' else 'hashtag'} {_say(match[2])}"


RULES = (_email, _link, _ip_address, _handle)
