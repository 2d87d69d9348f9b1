"""Spanish."""

from tensorflow_tts.text.normalization.languages.conventions import Conventions
from tensorflow_tts.text.tables import table, word_list

CONVENTIONS = Conventions(
    abbreviations=table(
        "etc.=etcétera, p.ej.=por ejemplo, aprox.=aproximadamente, Ud.|Vd.=usted, "
        "Uds.|Vds.=ustedes, EE.UU.|EEUU=Estados Unidos, a.C.=antes de Cristo, "
        "d.C.=después de Cristo, tel.|tfno.=teléfono, Avda.|Av.=avenida, dpto.=departamento, "
        "Cía.=compañía, a.m.=a eme, p.m.=pe eme, máx.=máximo, mín.=mínimo, dcha.=derecha, "
        "izq.|izda.=izquierda, Sra.=señora, Srta.=señorita, Sr.=señor, Sres.=señores, "
        "Dra.=doctora, Dr.=doctor"
    ),
    titles=table("Sr=señor, Sra=señora, Dr=doctor, Prof=profesor, Dña=doña, Sto=santo, Sta=santa"),
    labels=table("n.º|N.º|nº|Nº|n°|N°|núm=número, pág|p.=página, págs|pp=páginas, cap.=capítulo"),
    signs=table(
        "+=más, -=a, &=y, ×=por, ÷=entre, ±=más menos, §=párrafo, @=arroba, /=por, "
        "≈=aproximadamente"
    )
    | {"=": "igual a"},
    currencies=table(
        "€|EUR=euro/euros:céntimo/céntimos, $|US$|USD=dólar/dólares:centavo/centavos, "
        "£|GBP=libra/libras:penique/peniques, MXN|ARS|COP|CLP=peso/pesos:centavo/centavos, "
        "¥=yen/yenes"
    ),
    units=table(
        "%=por ciento, ‰=por mil, °=grado/grados, °C|ºC|° C=grado Celsius/grados Celsius, "
        "°F=grado Fahrenheit/grados Fahrenheit, km=kilómetro/kilómetros, m=metro/metros, "
        "cm=centímetro/centímetros, mm=milímetro/milímetros, "
        "m²|m2=metro cuadrado/metros cuadrados, km²|km2=kilómetro cuadrado/kilómetros cuadrados, "
        "m³|m3=metro cúbico/metros cúbicos, kg=kilogramo/kilogramos, g=gramo/gramos, "
        "mg=miligramo/miligramos, t=tonelada/toneladas, l|L=litro/litros, ml=mililitro/mililitros, "
        "km/h=kilómetro por hora/kilómetros por hora, h=hora/horas, min=minuto/minutos, "
        "s=segundo/segundos, W=vatio/vatios, kW=kilovatio/kilovatios, V=voltio/voltios, "
        "kWh=kilovatio hora/kilovatios hora, MB=megabyte/megabytes, GB=gigabyte/gigabytes"
    ),
    scales=table("M|mill.|millón|millones=millón/millones"),
    fractions=table(
        "1/2=un medio, 1/3=un tercio, 2/3=dos tercios, 1/4=un cuarto, 3/4=tres cuartos, "
        "1/8=un octavo, +1/2=y medio"
    ),
    months=word_list(
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
    ),
    short_months=table(
        "ene=enero, feb=febrero, abr=abril, jun=junio, jul=julio, ago=agosto, "
        "sep|sept=septiembre, oct=octubre, nov=noviembre, dic=diciembre"
    ),
    ordinals=table(
        "º|.º|.°|ro|do|to=ordinal-masculine, ª|.ª|ra|da|ta=ordinal-feminine, "
        "er|.er|.ᵉʳ=ordinal-masculine-adjective"
    ),
    feminine=r"(?!días?$|mapas?$|planetas?$|\w+(?:[ae]ma|oma|ista)s?$|avi[oó]n|cami[oó]n|mill[oó]n)"
    r"(?:\w+(?:as?|ión|iones|dad|dades)|vez|veces|noches?|mujer|mujeres|calles?|clases?|partes?|"
    r"tardes?|fotos?|manos?|flor|flores|llaves?|ley|leyes)",
    noun=r"(?!(?:del?|con|por|para|que|una?|los|las|más|menos|entre|hasta|contra|sobre|sin|son|"
    r"era|fue|está|esta|este|pero|como|cada|desde|igual|tiene|llega|sale|pasa|\w+ron)$)"
    r"[a-záéíóúñü]{3,}",
    roman=r"(?i:siglos?|capítulo|tomo|acto|libro|parte|título|volumen) {}\b",
    clock=r"horas|hrs?\b\.?(?= )|hrs|h",
    hour="{hour}",
    time="{hour} y {minute}",
    hour_form="cardinal-feminine",
    date="{day} de {month}",
    date_with_year="{date} de {year}",
    year_cue="en|del?|desde|hasta|año",
    price="{main} con {cents}",
    of="de /de ",
)
