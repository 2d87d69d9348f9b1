"""Front ends by the name that `text.frontend` gives them.

Classes are named as `module:Class` in `text/frontends/`, so that only the chosen one is imported.
"""

FRONTENDS = {
    "english": "english:EnglishFrontend",
    "characters": "characters:CharactersFrontend",
    "espeak": "espeak:EspeakFrontend",
    "phonemes": "phonemes:PhonemesFrontend",
    "piper": "piper:PiperFrontend",
    "piper-text": "piper:PiperTextFrontend",
    "kokoro": "kokoro:KokoroFrontend",
    "legacy-ljspeech": "legacy:LegacyEnglishLetters",
    "legacy-ljspeechu": "legacy:LegacyArpabet",
    "legacy-libritts": "legacy:LegacyLibriTTS",
    "legacy-kss": "legacy:LegacyLetters",
    "legacy-baker": "legacy:LegacyMandarin",
    "legacy-thorsten": "legacy:LegacyLetters",
    "legacy-synpaflex": "legacy:LegacyLetters",
    "legacy-jsut": "legacy:LegacyJapanese",
}
