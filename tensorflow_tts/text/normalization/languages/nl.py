"""Dutch."""

from tensorflow_tts.text.normalization.languages.conventions import Conventions
from tensorflow_tts.text.tables import table, word_list

CONVENTIONS = Conventions(
    abbreviations=table(
        "bijv.|bv.=bijvoorbeeld, d.w.z.=dat wil zeggen, o.a.=onder andere, enz.=enzovoort, "
        "etc.=et cetera, ca.=circa, m.a.w.=met andere woorden, i.p.v.=in plaats van, "
        "i.v.m.=in verband met, m.b.t.=met betrekking tot, t.o.v.=ten opzichte van, "
        "t.a.v.=ter attentie van, a.u.b.|aub=alstublieft, z.s.m.=zo spoedig mogelijk, "
        "e.d.=en dergelijke, n.a.v.=naar aanleiding van, d.m.v.=door middel van, t/m=tot en met, "
        "incl.=inclusief, excl.=exclusief, evt.=eventueel, ong.=ongeveer, max.=maximaal, "
        "v.Chr.=voor Christus, n.Chr.=na Christus, jl.=jongstleden, a.s.=aanstaande, "
        "dhr.=de heer, mevr.|mw.=mevrouw"
    ),
    titles=table(
        "dr|Dr=dokter, prof.|Prof=professor, ir|Ir=ingenieur, drs|Drs=doctorandus, St=Sint"
    ),
    labels=table("nr|Nr=nummer, blz|Blz=bladzijde, p.=pagina, art.=artikel, tel.|Tel.=telefoon"),
    signs=table(
        "+=plus, -=tot, &=en, ×=keer, ÷=gedeeld door, ±=plusminus, §=paragraaf, @=apenstaartje, "
        "/=per, ≈=ongeveer"
    )
    | {"=": "is"},
    currencies=table(
        "€|EUR=euro:cent, $|US$|USD=dollar:cent, £|GBP=pond:penny/pence, CHF=frank:centime, ¥=yen"
    ),
    units=table(
        "%=procent, ‰=promille, °=graad/graden, °C|° C=graad Celsius/graden Celsius, "
        "°F=graad Fahrenheit/graden Fahrenheit, km=kilometer, m=meter, cm=centimeter, "
        "mm=millimeter, m²|m2=vierkante meter, km²|km2=vierkante kilometer, m³|m3=kubieke meter, "
        "ha=hectare, kg=kilogram, g=gram, mg=milligram, l=liter, ml=milliliter, "
        "km/u|km/h=kilometer per uur, u=uur, min.=minuut/minuten, s|sec|sec.=seconde/seconden, "
        "W=watt, kW=kilowatt, kWh=kilowattuur, V=volt, MB=megabyte, GB=gigabyte"
    ),
    scales=table("mln|mln.|miljoen=miljoen, mld|mld.|miljard=miljard"),
    fractions=table(
        "1/2=een half, 1/3=een derde, 2/3=twee derde, 1/4=een kwart, 3/4=driekwart, "
        "1/8=een achtste, +1/2=en een half, 1+1/2=anderhalf"
    ),
    months=word_list(
        "januari februari maart april mei juni juli augustus september oktober november december"
    ),
    short_months=table(
        "jan=januari, feb=februari, mrt=maart, apr=april, jun=juni, jul=juli, aug=augustus, "
        "sep|sept=september, okt=oktober, nov=november, dec=december"
    ),
    ordinals=table("e|ᵉ|de|ste=ordinal"),
    roman=r"(?i:hoofdstuk|deel|boek|bedrijf) {}\b",
    clock="uur|u",
    hour="{hour} uur",
    time="{hour} uur {minute}",
    year_cue="in|jaar|sinds",
    years_in_hundreds=True,
    one="één",
)
