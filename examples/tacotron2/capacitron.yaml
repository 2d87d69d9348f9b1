# Capacitron with dynamic convolution attention, RAdam and a stepwise rate, at the small size.
preset: tacotron2-small
model:
  reduction_factor: 2
  decoder:
    attention: {kind: dynamic, filters: 8, kernel: 21}
  style: {kind: capacitron, channels: 64, reference: [64, 64, 64, 64, 64, 64], units: 64}
# The prior of dynamic attention already keeps it moving forward.
aids:
  aligner: null
train:
  capacity: {nats: 50}
  optimizer:
    name: radam
    learning_rate: 1.0e-3
    schedule: {kind: stepwise, warmup_steps: 0, boundaries: [1000, 4000, 8000], factor: 0.5}
