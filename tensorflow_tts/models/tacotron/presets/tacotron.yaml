# The first Tacotron at its published size. It needs a GPU and a day or more.
preset: tacotron2
architecture: tacotron
