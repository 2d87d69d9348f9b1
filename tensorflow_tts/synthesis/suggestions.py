"""A voice to suggest for each language that the detector knows, with no need of the hub's list."""

from tensorflow_tts.store.cache import PIPER
from tensorflow_tts.text.language import Language
from tensorflow_tts.text.tables import word_list

# Of medium quality, and with one speaker where there is the choice. Hebrew, Japanese and Thai
# voices need front ends that we lack, and the one filed under Serbian is from a Sorbian corpus.
PIPER_VOICES = {
    name.partition("_")[0]: f"{PIPER}{name}-medium"
    for name in word_list(
        "af_ZA-google ar_JO-kareem bg_BG-dimitar bn_BD-google ca_ES-upc_ona cs_CZ-jirka "
        "cy_GB-gwryw_gogleddol da_DK-talesyntese de_DE-thorsten el_GR-rapunzelina "
        "es_ES-davefx et_EE-news eu_ES-maider fa_IR-amir fi_FI-harri fr_FR-siwis gu_IN-google "
        "hi_IN-pratham hu_HU-anna hy_AM-gor id_ID-news_tts is_IS-salka it_IT-paola ka_GE-natia "
        "kn_IN-google ko_KR-kss lt_LT-reginute1 lv_LV-aivars ml_IN-meera mr_IN-google "
        "ne_NP-chitwan nl_NL-pim no_NO-talesyntese pl_PL-gosia pt_BR-faber ro_RO-mihai "
        "ru_RU-dmitri si_LK-google sk_SK-lili sl_SI-artur sq_AL-edon sv_SE-nst sw_CD-lanfrica "
        "ta_IN-google te_IN-maya tr_TR-dfki uk_UA-lada ur_PK-fasih uz_UZ-cv30fd02 vi_VN-vais1000 "
        "zh_CN-huayan"
    )
} | {"kk": f"{PIPER}kk_KZ-issai-high"}


def voice_for(language: Language | None) -> str:
    """Return a phrase such as "a voice for Polish, such as piper:pl_PL-gosia-medium"."""
    if language is None:
        return "a voice for that language, from `tensorflow-tts voices`"
    name = "bundled" if language.code == "en" else PIPER_VOICES.get(language.code)
    return f"a voice for {language.name}" + (f", such as {name}" if name else "")
