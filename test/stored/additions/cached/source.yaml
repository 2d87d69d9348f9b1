kind: pretrained
format: 1
name: "piper:xx_XX-tiny-low"
licence: no licence
aliases: []
files:
  end_to_end/config.yaml:
    size: 2406
    modified_ns: 1798579928382345142
    crc32: 1926803852
  end_to_end/discriminator.safetensors:
    size: 872
    modified_ns: 1798579918533195715
    crc32: 438789042
  end_to_end/model.safetensors:
    size: 21328
    modified_ns: 1798579928299113131
    crc32: 2326619807
  tflite/decoder.tflite:
    size: 23048
    modified_ns: 1798579945306407918
    crc32: 1874897722
  tflite/encoder.tflite:
    size: 84700
    modified_ns: 1798579941314202134
    crc32: 1210356842
  tflite/voice.json:
    size: 2605
    modified_ns: 1798579947217706064
    crc32: 3463939427
