// The page is written in English. Its translations come from the server's gettext catalogue.

import { state } from "./store.js";

/** Pick the page's language from a text that the server has sent in each language. */
export const local = (text) => text[state.language];

/**
 * Translate a template, and fill in its `values`. The server finds the templates by this function's name, so each must
 * stand in its call, in double quotes.
 */
export function say(template, values = {}) {
  const translated = state.settings?.words[template]?.[state.language] ?? template;
  return translated.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export const sideName = (side) => (side === "W" ? say("White") : say("Black"));

const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Put a problem into words. It has `text` from the server or `words` of the page, or neither if the server did not
 * answer. A sentence that starts with a move keeps its small letter.
 */
export function sayProblem({ text, words }) {
  if (words) return words();
  if (!text) return say("The server does not answer.");
  return /^[a-z]+\b/.test(local(text)) ? sentence(local(text)) : local(text);
}

/** Choose the language that is asked for, else that of `muehle serve --lang`, else the browser's. */
export function chooseLanguage(wanted) {
  const served = state.settings.language === "en" ? [] : [state.settings.language];
  const codes = [wanted, ...served, ...navigator.languages].map((code) => code?.slice(0, 2));
  return codes.find((code) => ["en", "de"].includes(code)) ?? "en";
}

const texts = [...document.querySelectorAll("[data-text]")].map((node) => [node, node.textContent]);

/** Put the fixed texts of the page into its language. */
export function showWords() {
  if (document.documentElement.dataset.shown === state.language) return;
  document.documentElement.lang = document.documentElement.dataset.shown = state.language;
  for (const [node, english] of texts) node.textContent = say(english);
  for (const node of document.querySelectorAll("[data-label]")) {
    for (const name of ["aria-label", "title"]) node.setAttribute(name, say(node.dataset.label));
  }
}
