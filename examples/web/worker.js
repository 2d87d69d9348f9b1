// Runs the voice off the page's thread. Each message is a command, with a port for the answer.

import { Voice } from "./voice.js";

let voice, chunks;

const commands = {
  async load(folder) {
    voice = await Voice.load(folder);
    const { speakers, sample_rate: sampleRate, acoustic } = voice.manifest;
    return { speakers, sampleRate, hasSpeed: "speed" in acoustic.inputs };
  },
  start({ text, ...options }) {
    const { utterances, spelled, skipped } = voice.frontend.read(text);
    chunks = voice.stream(utterances, options);
    return { isEmpty: !utterances.length, spelled, skipped };
  },
  async next() {
    return (await chunks.next()).value;
  },
};

// A session runs one input at a time, so each command waits for the one before it.
let queue = Promise.resolve();
self.onmessage = ({ data: [name, argument], ports: [port] }) => {
  queue = queue.then(() => commands[name](argument)).then(
    (result) => port.postMessage({ result }),
    (error) => port.postMessage({ error: String(error.message ?? error) }),
  );
};
