"""German."""

from tensorflow_tts.text.normalization.languages.conventions import Conventions
from tensorflow_tts.text.tables import table, word_list

CONVENTIONS = Conventions(
    abbreviations=table(
        "z.B.=zum Beispiel, d.h.=das heißt, u.a.=unter anderem, usw.=und so weiter, "
        "bzw.=beziehungsweise, ca.=circa, etc.=et cetera, evtl.=eventuell, ggf.=gegebenenfalls, "
        "inkl.=inklusive, zzgl.=zuzüglich, vgl.=vergleiche, bspw.=beispielsweise, sog.=sogenannte, "
        "z.T.=zum Teil, u.U.=unter Umständen, i.d.R.=in der Regel, v.a.=vor allem, "
        "v.Chr.=vor Christus, n.Chr.=nach Christus, Jh.=Jahrhundert, Str.=Straße, Tel.=Telefon, "
        "MwSt.=Mehrwertsteuer, geb.=geboren, bzgl.=bezüglich, o.ä.|o.Ä.=oder Ähnliches, "
        "u.v.m.=und vieles mehr, max.=maximal, mind.=mindestens, Mio.=Millionen, Mrd.=Milliarden, "
        "-str.=straße"
    ),
    titles=table("Dr=Doktor, Prof=Professor, Hr=Herr, Hrn=Herrn, Fr.=Frau, St=Sankt"),
    labels=table(
        "Nr=Nummer, Abs=Absatz, Art.=Artikel, Abb=Abbildung, Kap.=Kapitel, Bd=Band, S.=Seite"
    ),
    signs=table(
        "+=plus, -=bis, &=und, ×=mal, ÷=geteilt durch, ±=plus minus, §=Paragraf, §§=Paragrafen, "
        ":=zu, @=at, /=pro, ≈=ungefähr"
    )
    | {"=": "gleich"},
    currencies=table(
        "€|EUR=Euro:Cent, $|US$|USD=Dollar:Cent, £|GBP=Pfund:Penny/Pence, CHF=Franken:Rappen, ¥=Yen"
    ),
    units=table(
        "%=Prozent, ‰=Promille, °=Grad, °C|° C=Grad Celsius, °F=Grad Fahrenheit, km=Kilometer, "
        "m=Meter, cm=Zentimeter, mm=Millimeter, m²|m2|qm=Quadratmeter, km²|km2=Quadratkilometer, "
        "m³|m3=Kubikmeter, ha=Hektar, kg=Kilogramm, g=Gramm, mg=Milligramm, t=Tonne/Tonnen, "
        "l=Liter, ml=Milliliter, km/h=Kilometer pro Stunde, m/s=Meter pro Sekunde, "
        "h|Std|Std.=Stunde/Stunden, min|Min|Min.=Minute/Minuten, s|Sek|Sek.=Sekunde/Sekunden, "
        "W=Watt, kW=Kilowatt, kWh=Kilowattstunde/Kilowattstunden, V=Volt, MB=Megabyte, "
        "GB=Gigabyte, ct|Ct.=Cent"
    ),
    scales=table(
        "Mio|Mio.|Million|Millionen=Million/Millionen, "
        "Mrd|Mrd.|Milliarde|Milliarden=Milliarde/Milliarden"
    ),
    fractions=table(
        "1/2=einhalb, 1/3=ein Drittel, 2/3=zwei Drittel, 1/4=ein Viertel, 3/4=drei Viertel, "
        "1/8=ein Achtel, 1+1/2=eineinhalb"
    ),
    months=word_list(
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
    ),
    short_months=table(
        "Jan=Januar, Feb|Febr=Februar, Mrz=März, Apr=April, Jun=Juni, Jul=Juli, Aug=August, "
        "Sep|Sept=September, Okt=Oktober, Nov=November, Dez=Dezember"
    ),
    ordinals=table("te|ste=ordinal, ten|sten=ordinal-n"),
    feminine=r"(?!Ende|Name|Kunde|Junge|Auge|Gebäude)\w*(?:e|ung|heit|keit|schaft|ion|tät|[^s]in|"
    r"[^Bb]erson|[Ff]rau|[Nn]acht|[Ss]tadt|[Zz]ahl|[Zz]eit|[Ff]ahrt|Tür|Mark|Million)",
    noun=r"[A-ZÄÖÜ][a-zäöüß]+",
    roman=r"(?i:Kapitel|Band|Teil|Akt|Buch|Abschnitt) {}\b",
    clock="Uhr|h",
    hour="{hour} Uhr",
    time="{hour} Uhr {minute}",
    hour_form="cardinal-masculine",
    dotted_ordinals=(
        (
            r"\b(?:am|im|vom|zum|zur|beim|dem|den|des|\w*eine[mnrs]|ihre[mnrs]|unsere[mnrs]|"
            r"jede[mn]|(?:in|an|auf|aus|bei|mit|nach|seit|von|vor|zu|ab|während) der|"
            r"(?:\w+ten|\d+\.) (?:und|oder)|am (?:\w+tag|Mittwoch),?|ab|bis|seit)",
            "ordinal-n",
        ),
        (r"\b(?:der|die|das|ins|ans|\w*eine|ihre|unsere|jede[rs]?)", "ordinal"),
        (r"\b(?:\w*ein|ihr|unser|als)", "ordinal-r"),
    ),
    suffixes=r"ern?|fach\w*|mal",
    year_cue="Jahre?s?|seit|anno|Sommer|Winter|Herbst|Frühjahr|Frühling|Anfang|Mitte|Ende",
    years_in_hundreds=True,
    openers=word_list("Dann Danach Da Das Der Die Er Sie Es Wir Ich Du Und Aber Ein Eine Jetzt"),
)
