architecture: plain
train: {steps: 5000, batch_size: 8}
