// Loads an ONNX export, and streams its audio as "Streaming" in docs/running-exports.md describes.

import { Frontend } from "./text.js";

const RUNTIME = "./node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs";
const EXPORT = "tensorflow-tts export bundled voice --format onnx";
const ARRAYS = { float32: Float32Array, int32: Int32Array };
// Chunks start small so that sound comes early, and grow so that little work is spent on overlap.
const [FIRST_FRAMES, MAX_FRAMES] = [32, 128];

export class Voice {
  /** Load the export in a folder. An error's message says what to do. */
  static async load(folder) {
    const manifest = await (await download(folder, "voice.json")).json().catch(() => null);
    const fault = findFault(manifest);
    if (fault) throw new Error(`This page cannot run the export in ${folder}: ${fault}. It runs exports like this one:\n${EXPORT}`);
    const ort = await import(RUNTIME).catch(() => {
      throw new Error("onnxruntime-web is missing. In this page's folder, run this and reload:\nnpm install");
    });
    const [lexicon, acoustic, vocoder] = await Promise.all([
      download(folder, manifest.rules.lexicon).then((response) => response.text()),
      loadGraph(ort, folder, manifest.acoustic),
      loadGraph(ort, folder, manifest.vocoder),
    ]);
    return Object.assign(new Voice(), { manifest, frontend: new Frontend(manifest, lexicon), acoustic, vocoder });
  }

  /** Yield Float32Arrays of samples for the `utterances` of `frontend.read`, as they are asked for. */
  async *stream(utterances, { speaker = 0, speed = 1 } = {}) {
    const { sample_rate: rate, features: { hop, bands }, acoustic, vocoder } = this.manifest;
    const defaults = Object.fromEntries(Object.entries(acoustic.controls).map(([name, control]) => [name, [control.default]]));
    const context = vocoder.context_frames;
    let size = FIRST_FRAMES;
    for (const { ids, pause } of utterances) {
      if (pause) yield new Float32Array(Math.round((pause / speed) * rate));
      const { mel, f0 } = await this.acoustic({ ...defaults, ids, speaker: [speaker], speed: [speed], seed: [0] });
      const count = mel.length / bands;
      // Noise and phase are made for the whole utterance, so that overlapping chunks agree.
      const frames = { mel, noise: noise(count * hop), ...(f0 && { f0, phase: phases(f0, hop / rate) }) };
      for (let start = 0; start < count; start += size, size = Math.min(2 * size, MAX_FRAMES)) {
        const [left, right] = [Math.max(start - context, 0), start + size + context];
        const window = Object.entries(frames).map(([name, values]) => {
          const width = values.length / count;
          return [name, values.subarray(left * width, right * width)];
        });
        const { audio } = await this.vocoder(Object.fromEntries(window));
        yield audio.slice((start - left) * hop, (start - left + size) * hop);
      }
    }
  }
}

/** Return standard normal values. They are always the same, so that a text always sounds the same. */
export function noise(count) {
  let state = 1;
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  return new Float32Array(count).map(() => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()));
}

function phases(f0, frameSeconds) {
  const phase = new Float32Array(f0.length);
  for (let frame = 0, turns = 0; frame < f0.length; frame++) {
    phase[frame] = turns;
    turns = (turns + f0[frame] * frameSeconds) % 1;
  }
  return phase;
}

/** Return why this page cannot run an export, if there is a reason. */
function findFault(manifest) {
  if (manifest?.kind !== "export") return "its voice.json is damaged, or does not describe an export";
  const { format, runtime, acoustic, vocoder, encoder, rules } = manifest;
  if (format > 2) return `its format is ${format}, which is newer than this page`;
  if (runtime !== "onnx") return `it was made with --format ${runtime}, not --format onnx`;
  if (encoder) return `it is an end-to-end model (${encoder.architecture}), not an acoustic model with a vocoder`;
  if (!acoustic || !vocoder) return `it has no ${acoustic ? "vocoder" : "acoustic model"}`;
  if (rules?.words !== "lexicon" || !rules.lexicon) return "it has no English lexicon";
  if (acoustic.inputs.speaker.dtype !== "int32") return "it takes speaker embeddings";
  const supplied = ["ids", "speaker", "seed", ...Object.keys(acoustic.controls), "mel", "f0", "phase", "noise"];
  const other = Object.keys({ ...acoustic.inputs, ...vocoder.inputs }).find((name) => !supplied.includes(name));
  return other && `it needs the input "${other}"`;
}

async function download(folder, name) {
  // Without this, the browser could mix an earlier export's files with a new one's.
  const response = await fetch(folder + name, { cache: "no-cache" });
  if (response.ok) return response;
  throw new Error(`${folder}${name} is missing (status ${response.status}). In this page's folder, run this and reload:\n${EXPORT}`);
}

/** Return a function that runs a graph. It takes and gives flat arrays by name. */
async function loadGraph(ort, folder, graph) {
  const bytes = await (await download(folder, graph.file)).arrayBuffer();
  const session = await ort.InferenceSession.create(bytes).catch((error) => {
    throw new Error(`Cannot load ${folder}${graph.file}. Copy it or export again. (${error.message ?? error})`);
  });
  return async (values) => {
    const inputs = Object.entries(graph.inputs).map(([name, { dtype, shape }]) => {
      const data = new ARRAYS[dtype](values[name]);
      const length = data.length / shape.reduce((product, size) => product * (size ?? 1), 1);
      return [name, new ort.Tensor(dtype, data, shape.map((size) => size ?? length))];
    });
    const outputs = await session.run(Object.fromEntries(inputs));
    return Object.fromEntries(Object.entries(outputs).map(([name, tensor]) => [name, tensor.data]));
  };
}
