"""From a long recording to a corpus of clips.

`pauses` splits the audio into windows, and `listening` has a recogniser hear each. `anchoring`
finds the window's part of the `script`, and `alignment` aligns the two. `matching` times the words,
`verification` decides which were read as written, and `cutting` groups those into clips.
"""
