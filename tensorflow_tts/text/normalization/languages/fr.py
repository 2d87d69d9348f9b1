"""French."""

from tensorflow_tts.text.normalization.languages.conventions import Conventions
from tensorflow_tts.text.tables import table, word_list

CONVENTIONS = Conventions(
    abbreviations=table(
        "etc.=et cetera, p.ex.=par exemple, c.-à-d.|c-à-d=c'est-à-dire, env.=environ, cf.=confer, "
        "av.J.-C.=avant Jésus-Christ, apr.J.-C.=après Jésus-Christ, tél.=téléphone, "
        "s.v.p.|svp|SVP=s'il vous plaît, rdv|RDV=rendez-vous, Cie=compagnie, bd|bd.=boulevard, "
        "av.=avenue, Mme=madame, Mmes=mesdames, Mlle=mademoiselle, Mlles=mesdemoiselles"
    ),
    titles=table("M.|Mr=monsieur, MM.=messieurs, Dr=docteur, Pr=professeur, St=saint, Ste=sainte"),
    labels=table("n°|N°|nº|Nº=numéro, p.=page, pp=pages, chap=chapitre, vol.=volume, art.=article"),
    signs=table(
        "+=plus, -=à, &=et, ×=fois, ÷=divisé par, ±=plus ou moins, §=paragraphe, @=arobase, "
        "/=par, ≈=environ"
    )
    | {"=": "égale"},
    currencies=table(
        "€|EUR=euro/euros:centime/centimes, $|US$|USD|CAD=dollar/dollars:cent/cents, "
        "£|GBP=livre/livres:penny/pence, CHF=franc/francs:centime/centimes, ¥=yen/yens"
    ),
    units=table(
        "%=pour cent, ‰=pour mille, °=degré/degrés, °C|° C=degré Celsius/degrés Celsius, "
        "°F=degré Fahrenheit/degrés Fahrenheit, km=kilomètre/kilomètres, m=mètre/mètres, "
        "cm=centimètre/centimètres, mm=millimètre/millimètres, m²|m2=mètre carré/mètres carrés, "
        "km²|km2=kilomètre carré/kilomètres carrés, m³|m3=mètre cube/mètres cubes, "
        "ha=hectare/hectares, kg=kilogramme/kilogrammes, g=gramme/grammes, "
        "mg=milligramme/milligrammes, t=tonne/tonnes, l|L=litre/litres, cl=centilitre/centilitres, "
        "ml=millilitre/millilitres, km/h=kilomètre par heure/kilomètres par heure, h=heure/heures, "
        "min|mn=minute/minutes, s=seconde/secondes, W=watt/watts, kW=kilowatt/kilowatts, "
        "kWh=kilowattheure/kilowattheures, V=volt/volts, Mo=mégaoctet/mégaoctets, "
        "Go=gigaoctet/gigaoctets"
    ),
    scales=table(
        "M|million|millions=million/millions, Md|Mds|milliard|milliards=milliard/milliards"
    ),
    fractions=table(
        "1/2=un demi, 1/3=un tiers, 2/3=deux tiers, 1/4=un quart, 3/4=trois quarts, "
        "1/8=un huitième, +1/2=et demi"
    ),
    months=word_list(
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
    ),
    short_months=table(
        "janv=janvier, févr|fév=février, avr=avril, juil=juillet, sept=septembre, oct=octobre, "
        "nov=novembre, déc=décembre"
    ),
    ordinals=table(
        "er|ᵉʳ|e|ᵉ|ème|eme|ième|è|nd=ordinal-masculine, re|ʳᵉ|ère=ordinal-feminine, "
        "ers|es|èmes=ordinal-masculine-plural, res|ères=ordinal-feminine-plural"
    ),
    feminine=r"(?:\w+(?:[ts]ion|[^l]ée|[ae]nce|ette|[ae]ille|ure|ine|ière|ité|[ea]sse|onne|erie)|"
    r"heure|minute|seconde|fois|nuit|page|place|femme|fille|ville|maison|chambre|pièce|part|"
    r"livre|pomme|tranche|boîte|carte|chose|table|chaise|porte|lettre|goutte|cuillère|voix)s?",
    roman=r"(?i:chapitre|tome|acte|scène|livre|partie|titre) {}\b|"
    r"{}(?=(?:e|ᵉ|ème)\b|(?<=\bI)(?:er|ère)\b)",
    clock="heures?|h",
    hour="{hour} heure{s}",
    time="{hour} heure{s} {minute}",
    hour_form="cardinal-feminine",
    minute_form="cardinal-feminine",
    noun=r"(?!(?:des|par|sur|pour|dans|sont|ont|est|qui|que|les|aux|avec|mais)$)[^\W\d]{3,}",
    of="de /d'",
    year_cue="en|an|année|depuis",
    first_day="premier",
)
