// Shows the text as it was typed, and marks the word that is being said.

export class Transcript {
  #element;
  #characters;
  #onChoose;
  #rest;
  #done = 0;
  #words = [];
  #current;

  // `onChoose` gets the time of a word that is clicked.
  constructor(element, text, onChoose) {
    this.#element = element;
    // The server counts code points, and JavaScript's strings count an emoji as two.
    this.#characters = Array.from(text);
    this.#onChoose = onChoose;
    this.#rest = new Text(text);
    element.replaceChildren(this.#rest);
  }

  add(words) {
    for (const word of words) {
      const from = Math.max(word.source_start, this.#done);
      // Several spoken words can have one written form, as "forty two" has in 42.
      if (word.source_end <= from) continue;
      const span = document.createElement("span");
      span.textContent = this.#slice(from, word.source_end);
      span.addEventListener("click", () => this.#onChoose(word.start));
      this.#rest.before(this.#slice(this.#done, from), span);
      this.#words.push({ start: word.start, span });
      this.#done = word.source_end;
    }
    this.#rest.data = this.#slice(this.#done);
  }

  // With no time, no word is marked.
  mark(seconds) {
    const span = this.#words.findLast((word) => word.start <= seconds)?.span;
    if (span === this.#current) return;
    this.#current?.classList.remove("current");
    span?.classList.add("current");
    this.#current = span;
    // Only the box scrolls, so that the page stays still for someone who is typing.
    const box = this.#element;
    const top = span ? span.offsetTop - box.scrollTop : 0;
    if (top < 0 || top + 2 * span?.offsetHeight > box.clientHeight) box.scrollTop += top - box.clientHeight / 4;
  }

  #slice(from, to) {
    return this.#characters.slice(from, to).join("");
  }
}
