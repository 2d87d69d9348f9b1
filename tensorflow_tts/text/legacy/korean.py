"""Korean cleaners for KSS voices: expand numbers, units and capitals; split Hangul into jamo."""

import re
import unicodedata
from collections.abc import Sequence

from tensorflow_tts.text.tables import table, word_list

_DIGITS = "영일이삼사오육칠팔구"
_PLACES, _MYRIADS = ("", "십", "백", "천"), ("", "만", "억", "조", "경", "해")
_NATIVE_ONES = ("", *word_list("한 두 세 네 다섯 여섯 일곱 여덟 아홉"))
_NATIVE_TENS = word_list("스물 서른 마흔 쉰 예순 일흔 여든 아흔")
# These are counted in native numerals.
_COUNTERS = word_list(
    "시 명 가지 살 마리 포기 송이 수 톨 통 점 개 벌 척 채 다발 그루 자루 줄 켤레 그릇 잔 마디 상자 "
    "사람 곡 병 판"
)
_UNITS = table("%=퍼센트, cm=센치미터, mm=밀리미터, km=킬로미터, kg=킬로그람, m=미터")
_CAPITALS = word_list(
    "에이 비 씨 디 이 에프 지 에이치 아이 제이 케이 엘 엠 앤 오 피 큐 알 에스 티 유 브이 "
    "더블유 엑스 와이 제트"
)
_NUMBER = re.compile(r"([0-9]+(?:,[0-9]{3})*)(?:\.([0-9]+))?")
# A bracketed day or Hanja spelling repeats the word before it, and is not read aloud.
_GLOSS = re.compile(r"\((?:[0-9]+일|[\u3400-\u9fff\uf900-\ufaff]+)\)")


def clean(text: str, lost: list[str]) -> str:
    """Return the text in conjoining jamo."""
    text = _GLOSS.sub("", text)
    text = re.sub("[A-Za-z]+", _capitals, text)
    text = re.sub(rf"%|(?<=[0-9])(?:{'|'.join(_UNITS)})(?![a-z])", lambda m: _UNITS[m[0]], text)
    text = re.sub(r"(?<!\w)-(?=[0-9])", "마이너스 ", text)
    text = _NUMBER.sub(_number, text)
    return re.sub("[가-힣]+", lambda match: unicodedata.normalize("NFD", match[0]), text)


def _capitals(match: re.Match[str]) -> str:
    word = match[0]
    return "".join(_CAPITALS[ord(c) - ord("A")] for c in word) if word.isupper() else word


def _number(match: re.Match[str]) -> str:
    whole, part = match[1].replace(",", ""), match[2]
    if len(whole) > 4 * len(_MYRIADS) or whole[0] == "0":
        words = _digits(whole)
    elif not part and match.string.startswith(_COUNTERS, match.end()):
        words = _cardinal(int(whole), _NATIVE_ONES)
        for one, ten in zip(_NATIVE_ONES[2:], _NATIVE_TENS, strict=True):
            words = words.replace(f"{one}십", ten)
        words = words.replace("십", "열")
    else:
        words = _cardinal(int(whole), _DIGITS)
    return f"{words}쩜 {_digits(part)}" if part else words


def _digits(written: str) -> str:
    return "".join(_DIGITS[int(digit)] for digit in written)


def _cardinal(value: int, names: Sequence[str]) -> str:
    """Say a number as the old rules did: only a leading 1 is left out, so 110 is 백일십."""
    words = ""
    for myriad in _MYRIADS:
        value, group = divmod(value, 10_000)
        places = zip(map(int, f"{group:04}"), reversed(_PLACES), strict=True)
        said = "".join(names[digit] + place for digit, place in places if digit)
        words = (said and said + myriad) + words
    return words.removeprefix(names[1]) or words
