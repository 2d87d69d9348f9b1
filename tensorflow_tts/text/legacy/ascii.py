"""Latin, Greek and Cyrillic text in ASCII, spelled as the old project's Unidecode spelled it."""

import re
import unicodedata

from tensorflow_tts.text.tables import table

_LETTERS = table(
    "æ=ae, ð|đ=d, ø=o, þ=th, ß=ss, ħ=h, ı=i, ĸ=k, ł=l, ŋ=ng, œ=oe, ŧ=t, µ=u, "
    "α=a, β=b, γ=g, δ=d, ε|η=e, ζ=z, θ=th, ι=i, κ=k, λ=l, μ=m, ν=n, ξ=x, ο|ω=o, π=p, ρ=r, ς|σ=s, "
    "τ=t, υ=u, φ=ph, χ=kh, ψ=ps, "
    "а=a, б=b, в=v, г=g, д=d, е|э=e, ж=zh, з=z, и|і=i, к=k, л=l, м=m, н=n, о=o, п=p, р=r, с=s, "
    "т=t, у=u, ф=f, х=kh, ц=ts, ч=ch, ш=sh, щ=shch, ъ|ь=', ы=y, ю=iu, я=ia, ё=io, ђ=dj, ѓ=gj, "
    "є|ѐ=ie, ѕ=dz, ї=yi, ј=j, љ=lj, њ=nj, ћ=tsh, ќ=kj, џ=dzh, ґ=g'"
)
_SIGNS = table(
    "¡|¬=!, ¿=?, ¢=c/, £=ps, ¤=$?, €=eur, ₹=rs, ₽=r, ₩=w, ₪=ns, ₫=d, ₺|₤=l, ₴=uah, ₦=n, ₱=p, "
    "₿=btc, §=ss, ¶=p, ©=(c), ®=(r), ™=(tm), ℠=(sm), °=deg, ℃=degc, ℉=degf, ±=+-, ×=x, ÷|⁄=/, "
    "‐|‑|‒|–|−|¯|←|→|↔=-, —|―|⁃=--, ‘|’|‛|′|´|ʼ|ʹ=', ″='', ‽=!?, ‰=%0, ·|•=*, †=+, ‡=++, "
    '“|”|‟|¨=", «=<<, »=>>, ‹=<, ›=>'
) | {"¥": "y=", "№": "no. ", "‚": ",", "„": ",,", "¸": ",", "\u200b": " ", "\u2126": "ohm"}
_SPELLINGS = _LETTERS | _SIGNS


def to_ascii(text: str, lost: list[str]) -> str:
    """Return lower-case ASCII, and note the characters that have no spelling in it."""
    return re.sub(r"[^\x00-\x7f]", lambda match: _spell(match[0], lost), text).lower()


def _spell(char: str, lost: list[str]) -> str:
    if known := _SPELLINGS.get(char) or _LETTERS.get(char.lower()):
        return known
    if char.isspace():
        return " "
    parts = unicodedata.normalize("NFKD", char).lower()
    spelled = "".join(part if part.isascii() else _SPELLINGS.get(part, "") for part in parts)
    if not spelled and not unicodedata.combining(char):
        lost.append(char)
    return f" {spelled}" if "⁄" in parts else spelled
