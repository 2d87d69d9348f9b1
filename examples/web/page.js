// The controls, and playback of the chunks that the worker makes.

const FOLDER = "voice/";
// The worker stays only this far ahead, so that a long text needs no more memory than a short one.
const SECONDS_AHEAD = 10;
const START_DELAY = 0.1;

const $ = (id) => document.getElementById(id);
const worker = new Worker("worker.js", { type: "module" });
let voice, playing;

function ask(command, argument) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage([command, argument], [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      "error" in data ? reject(new Error(data.error)) : resolve(data.result);
    };
  });
}

async function speak(context) {
  const request = { text: $("text").value, speaker: $("speaker").selectedIndex, speed: $("speed").valueAsNumber };
  const { isEmpty, spelled, skipped } = await ask("start", request);
  if (context !== playing) return;
  $("notes").textContent = note("Spelled out, because the dictionary lacks them", spelled) + note("Left out, because the voice cannot say them", skipped);
  if (isEmpty) return stop("There is nothing to say. Type some English words.");
  const endings = [];
  let end = 0;
  while (context === playing) {
    const samples = await ask("next");
    if (!samples || context !== playing) break;
    // At the start, or if the worker fell behind. Chunks join without a click only on whole samples.
    if (end <= context.currentTime) end = Math.ceil((context.currentTime + START_DELAY) * voice.sampleRate) / voice.sampleRate;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: voice.sampleRate });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(end);
    end += buffer.duration;
    endings.push(new Promise((resolve) => (source.onended = resolve)));
    while (endings.length > 1 && end - context.currentTime > SECONDS_AHEAD) await endings.shift();
  }
  await endings.at(-1);
  // The last samples are still on their way to the loudspeaker, which is slow over Bluetooth.
  await new Promise((resolve) => setTimeout(resolve, 1000 * (context.outputLatency ?? 0)));
  if (context === playing) stop("Finished.");
}

function note(title, items) {
  const shown = [...items].slice(0, 20).map((item) => (item.length > 30 ? `${item.slice(0, 30)}…` : item));
  const more = items.size > shown.length ? ` and ${items.size - shown.length} more` : "";
  return items.size ? `${title}: ${shown.join(" ")}${more}\n` : "";
}

function stop(status) {
  playing?.close();
  playing = undefined;
  $("stop").disabled = true;
  $("status").textContent = status;
}

function fail(message) {
  stop("");
  const [text, command] = message.split(/(?<=:)\n/);
  $("problem").textContent = text;
  if (command) $("problem").append(Object.assign(document.createElement("pre"), { textContent: command }));
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  stop("Speaking…");
  $("problem").textContent = $("notes").textContent = "";
  $("stop").disabled = false;
  // At the voice's own rate, the browser resamples the whole stream and not each chunk apart.
  const context = (playing = new AudioContext({ sampleRate: voice.sampleRate }));
  speak(context).catch((error) => context === playing && fail(`The voice failed: ${error.message}`));
};
$("stop").onclick = () => stop("Stopped.");
$("speed").oninput = () => ($("speed-value").textContent = `${$("speed").valueAsNumber.toFixed(2)}×`);
$("speed").oninput();
worker.onerror = (event) => fail(`The worker failed: ${event.message ?? "its scripts did not load"}. Use a current browser, and serve this whole folder.`);

$("status").textContent = "Loading the voice…";
try {
  voice = await ask("load", FOLDER);
  $("speaker").replaceChildren(...voice.speakers.map((name) => new Option(name)));
  $("speaker").disabled = $("speak").disabled = false;
  $("speed").disabled = !voice.hasSpeed;
  $("status").textContent = "Ready.";
} catch (error) {
  fail(error.message);
}
