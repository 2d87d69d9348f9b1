"""The bundled voice's export with fixed shapes, run by LiteRT.js in headless Chromium."""

import json
import shutil

import numpy as np
import pytest
from support.browser import chromium, npm_install, static_site
from support.voices import bundled_with_fixed_shapes

from tensorflow_tts import Voice
from tensorflow_tts.store.export import Manifest
from tensorflow_tts.synthesis.litert import LiteRTFile

pytestmark = pytest.mark.slow

PAGE = """<!doctype html>
<script type="importmap">
  {"imports": {"@litertjs/wasm-utils": "./node_modules/@litertjs/wasm-utils/dist/index.js"}}
</script>
"""
# Values travel as JSON text, which is much quicker than Playwright's own encoding of lists.
LOAD = """async () => {
  const litert = await import("./node_modules/@litertjs/core/dist/index.js");
  await litert.loadLiteRt("./node_modules/@litertjs/core/wasm/");
  const models = [];
  for (const file of ["voice/acoustic.tflite", "voice/vocoder.tflite"]) {
    models.push(await litert.loadAndCompile(file, { accelerator: "wasm" }));
  }
  const signatures = Object.assign({}, ...models.map((model) => model.signatures));
  window.run = async (signature, text) => {
    const inputs = {}, results = {};
    for (const [name, [dtype, shape, values]] of Object.entries(JSON.parse(text))) {
      const data = dtype === "int32" ? new Int32Array(values) : new Float32Array(values);
      inputs[name] = new litert.Tensor(data, shape);
    }
    const outputs = await signatures[signature].run(inputs);
    for (const [name, tensor] of Object.entries(outputs)) {
      results[name] = [tensor.type.dtype, tensor.type.layout.dimensions, [...await tensor.data()]];
    }
    [...Object.values(inputs), ...Object.values(outputs)].forEach((tensor) => tensor.delete());
    return JSON.stringify(results);
  };
  return Object.keys(signatures);
}"""
TEXT = "Hello, world. A browser runs every stage of this second sentence, which is a bit longer."


def test_litert_js_gives_pythons_values_and_audio(tmp_path, monkeypatch):
    run_in_python, used = LiteRTFile.run, set()

    def run_in_browser(file, signature, inputs):
        given = {
            name: (it.dtype.name, it.shape, it.ravel().tolist()) for name, it in inputs.items()
        }
        text = page.evaluate("(given) => run(...given)", [signature, json.dumps(given)])
        outputs = {
            name: np.array(values, dtype).reshape(shape)
            for name, (dtype, shape, values) in json.loads(text).items()
        }
        expected = run_in_python(file, signature, inputs)
        assert outputs.keys() == expected.keys()
        for name, values in expected.items():
            where = f"{name} of {signature}"
            np.testing.assert_allclose(outputs[name], values, 1e-3, 1e-3, err_msg=where)
        used.add(signature)
        return outputs

    with chromium() as browser, static_site(tmp_path) as address:
        npm_install(tmp_path, "@litertjs/core@2.5.3")
        folder = shutil.copytree(bundled_with_fixed_shapes(), tmp_path / "voice")
        (tmp_path / "index.html").write_text(PAGE)
        page = browser.new_page()
        page.goto(address)
        assert set(page.evaluate(LOAD)) == {
            f"{name}_{size}"
            for graph in Manifest.read(folder).graphs.values()
            for name, stage in graph.stages.items()
            for size in stage.sizes
        }
        with monkeypatch.context() as patch:
            patch.setattr(LiteRTFile, "run", run_in_browser)
            chunks = Voice.load(folder).stream(TEXT, speaker="male")
            audio = np.concatenate([chunk.audio for chunk in chunks])

    assert {signature.partition("_")[0] for signature in used} == {"tokens", "frames", "audio"}
    expected = Voice.load().synthesize(TEXT, speaker="male").audio
    assert len(audio) == len(expected) and expected.std() > 0.01
    error = np.sqrt(np.mean((audio - expected) ** 2)) / expected.std()
    print(f"LiteRT.js ran {sorted(used)}. Its audio differs by {error:.1e} of the level.")
    assert error < 0.01
