import { Player } from "./player.js";
import { Transcript } from "./transcript.js";

const MAX_RATE = 48000;
const ARROW_SECONDS = { ArrowLeft: -2, ArrowDown: -2, ArrowRight: 2, ArrowUp: 2 };

const $ = (id) => document.getElementById(id);
// The token stays in this variable: it is never stored, and never part of an address.
let token = "";
let voices = [];
let maxCharacters = 0;
// The latest request: its player and transcript, a way to abort it, and whether all of it has come.
let speech;
let frame;

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers });
  if (response.ok) return response;
  if (response.status === 401) {
    showForm("login", "token");
    throw new Error(token && "That token is wrong. Try again.");
  }
  const body = await response.json().catch(() => null);
  throw new Error(body?.error?.message ?? `The server answered with status ${response.status}.`);
}

function report(error) {
  // `fetch` throws a TypeError when the connection fails.
  const isLost = error instanceof TypeError;
  $("problem").textContent = isLost ? "The server does not answer. Check that it is running." : error.message;
}

function showForm(id, focus) {
  for (const form of document.forms) form.hidden = form.id !== id;
  $(focus).focus();
}

async function loadVoices() {
  ({ voices, max_characters: maxCharacters } = await (await call("v1/audio/voices")).json());
  const models = new Set(voices.map((voice) => voice.model));
  $("voice").replaceChildren(...Array.from(models, (model) => new Option(model, model)));
  $("problem").textContent = $("token").value = "";
  showSpeakers();
  showCount();
  showForm("request", "text");
}

function showSpeakers() {
  const own = voices.filter((voice) => voice.model === $("voice").value);
  const isMixed = own.some((voice) => voice.language !== own[0].language);
  const label = (voice) => (isMixed ? `${voice.speaker} (${voice.language})` : voice.speaker);
  $("speaker").replaceChildren(...own.map((voice) => new Option(label(voice), voice.id)));
  $("speaker").disabled = own.length < 2;
  $("speed").disabled = !own[0].has_speed;
  if (!own[0].has_speed) $("speed").value = 1;
  showSpeed();
}

function showSpeed() {
  $("factor").textContent = `${$("speed").value}×`;
  $("speed").setAttribute("aria-valuetext", `${$("speed").value} times`);
}

function showCount() {
  const count = Array.from($("text").value).length;
  const isOver = count > maxCharacters;
  $("count").textContent = `${count.toLocaleString("en")} of ${maxCharacters.toLocaleString("en")} characters`;
  $("count").classList.toggle("over", isOver);
  $("text").setAttribute("aria-invalid", isOver);
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const blocks = (rest + part.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) yield JSON.parse(block.slice("data:".length));
  }
}

function samples(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Int16Array(bytes.buffer);
}

async function speak() {
  const voice = voices.find((each) => each.id === $("speaker").value);
  const input = $("text").value;
  speech?.aborter.abort();
  speech?.player.close();
  const player = new Player(Math.min(voice.sample_rate, MAX_RATE));
  const transcript = new Transcript($("transcript"), input, playFrom);
  const own = (speech = { player, transcript, aborter: new AbortController(), isOver: false });
  $("transcript").lang = voice.language;
  $("download").disabled = true;
  $("problem").textContent = "";
  $("status").textContent = "Working…";
  playFrom(0);
  const speed = Number($("speed").value);
  const body = { input, voice: voice.id, speed, response_format: "pcm", sample_rate: player.rate, stream_format: "sse" };
  try {
    const response = await call("v1/audio/speech", { method: "POST", body: JSON.stringify(body), signal: own.aborter.signal });
    $("result").hidden = false;
    for await (const event of events(response)) {
      if (own !== speech) return;
      if (event.type === "error") throw new Error(event.error.message);
      if (event.type === "speech.audio.done") $("download").disabled = false;
      if (event.type !== "speech.audio.delta") continue;
      player.append(samples(event.audio));
      transcript.add(event.words);
    }
  } catch (error) {
    if (own === speech) report(error);
  }
  if (own !== speech) return;
  own.isOver = true;
  // Nothing is announced, since a screen reader would talk over the speech.
  $("status").textContent = "";
  $("result").hidden = !player.duration;
  showPlayer();
}

function clock(seconds) {
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function hasEnded() {
  return speech.isOver && speech.player.position >= speech.player.duration;
}

function showPlayer() {
  const { player, transcript } = speech;
  if (hasEnded()) player.pause();
  transcript.mark(hasEnded() ? undefined : player.position);
  const action = player.isPlaying ? "Pause" : "Play";
  if ($("play").textContent !== action) $("play").textContent = action;
  $("time").textContent = `${clock(player.position)} / ${clock(player.duration)}`;
  // A screen reader announces each change of a slider that has the focus.
  const isWatched = player.isPlaying && document.activeElement === $("position");
  if (!isWatched) $("position").setAttribute("aria-valuetext", `${clock(player.position)} of ${clock(player.duration)}`);
  $("position").max = player.duration;
  $("position").value = player.position;
  cancelAnimationFrame(frame);
  if (player.isPlaying || !speech.isOver) frame = requestAnimationFrame(showPlayer);
}

function playFrom(seconds) {
  speech.player.play(seconds);
  showPlayer();
}

function pause() {
  speech?.player.pause();
  if (speech) showPlayer();
}

function seek(seconds) {
  speech.player.seek(Math.min(Math.max(seconds, 0), speech.player.duration));
  showPlayer();
}

function download() {
  const href = URL.createObjectURL(speech.player.wav());
  Object.assign(document.createElement("a"), { href, download: "speech.wav" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function onSubmit(id, action) {
  $(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action().catch(report);
  });
}

onSubmit("request", speak);
onSubmit("login", async () => {
  // `fetch` refuses a header with other characters, and no token has them.
  token = $("token").value.trim().replace(/[^!-~]/g, " ") || "?";
  $("problem").textContent = "";
  await loadVoices();
});
$("text").addEventListener("input", showCount);
$("voice").addEventListener("change", showSpeakers);
$("speed").addEventListener("input", showSpeed);
$("download").addEventListener("click", download);
$("play").addEventListener("click", () => {
  if (speech.player.isPlaying) pause();
  else playFrom(hasEnded() ? 0 : speech.player.position);
});
$("position").addEventListener("input", () => seek(Number($("position").value)));
$("position").addEventListener("keydown", (event) => {
  if (!(event.key in ARROW_SECONDS) || event.altKey) return;
  event.preventDefault();
  seek(speech.player.position + ARROW_SECONDS[event.key]);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") pause();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !$("request").hidden) {
    event.preventDefault();
    $("request").requestSubmit();
  }
});

$("base").textContent = new URL("v1", location.href).href;
loadVoices().catch(report);
