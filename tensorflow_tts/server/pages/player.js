// Plays 16-bit samples while more are still arriving, which an audio element cannot do in every browser.

// Seconds between scheduling a sound and its start, so that its first samples are not lost.
const LEAD = 0.05;

export class Player {
  #context;
  #chunks = [];
  #length = 0;
  #sources = [];
  // The time on the context's clock at which the first sample plays, or would have.
  #origin = 0;
  // Where playing last began or stopped, in seconds.
  #from = 0;
  isPlaying = false;

  // Make one only in answer to a key or a click, or the browser keeps it silent.
  constructor(rate) {
    this.rate = rate;
    this.#context = new AudioContext({ sampleRate: rate });
    // Without this, an iPhone's ring switch mutes it.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
  }

  get duration() {
    return this.#length / this.rate;
  }

  get position() {
    const reached = this.isPlaying ? this.#context.currentTime - this.#origin : 0;
    return Math.min(Math.max(reached, this.#from), this.duration);
  }

  append(samples) {
    if (!samples.length) return;
    const chunk = { start: this.duration, samples };
    const hasRunOut = this.position >= chunk.start;
    this.#chunks.push(chunk);
    this.#length += samples.length;
    if (this.isPlaying && hasRunOut) this.play(chunk.start);
    else if (this.isPlaying) this.#schedule(chunk);
  }

  play(from = this.position) {
    this.pause(from);
    this.#context.resume();
    // Chunks join without a click only on whole samples.
    this.#origin = Math.round((this.#context.currentTime + LEAD - from) * this.rate) / this.rate;
    this.isPlaying = true;
    for (const chunk of this.#chunks) this.#schedule(chunk);
  }

  pause(at = this.position) {
    for (const source of this.#sources.splice(0)) source.stop();
    this.#from = at;
    this.isPlaying = false;
  }

  seek(to) {
    if (this.isPlaying) this.play(to);
    else this.pause(to);
  }

  close() {
    this.pause();
    this.#context.close();
  }

  wav() {
    const header = new DataView(new ArrayBuffer(44));
    const size = 2 * this.#length;
    for (const [at, name] of [[0, "RIFF"], [8, "WAVEfmt "], [36, "data"]]) {
      new Uint8Array(header.buffer).set(new TextEncoder().encode(name), at);
    }
    for (const [at, value] of [[4, 36 + size], [16, 16], [24, this.rate], [28, 2 * this.rate], [40, size]]) {
      header.setUint32(at, value, true);
    }
    // Integer samples, one channel, two bytes a frame, 16 bits.
    for (const [at, value] of [[20, 1], [22, 1], [32, 2], [34, 16]]) header.setUint16(at, value, true);
    return new Blob([header, ...this.#chunks.map((chunk) => chunk.samples)], { type: "audio/wav" });
  }

  #schedule(chunk) {
    const skipped = Math.max(0, this.#from - chunk.start);
    if (skipped * this.rate >= chunk.samples.length) return;
    if (!chunk.buffer) {
      chunk.buffer = new AudioBuffer({ length: chunk.samples.length, sampleRate: this.rate });
      const floats = chunk.buffer.getChannelData(0);
      chunk.samples.forEach((sample, index) => { floats[index] = sample / 32768; });
    }
    const source = new AudioBufferSourceNode(this.#context, { buffer: chunk.buffer });
    source.connect(this.#context.destination);
    source.start(this.#origin + chunk.start + skipped, skipped);
    this.#sources.push(source);
  }
}
