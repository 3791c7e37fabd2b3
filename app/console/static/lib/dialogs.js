// Modal forms. The browser's own dialog keeps the focus inside, and closes on Escape.

import { render } from "preact";
import { useState } from "preact/hooks";
import { Button, Field, FormErrors, html, Problem, toast } from "./ui.js";

/** What `run` returns to leave its form open. */
export const STAY_OPEN = Symbol("stay open");

/**
 * Show `body` as a form. On submit, `run` gets the values by name, and the FormData.
 * `action` is the button's label, or a function from the values to it.
 * If it fails, the form stays as it was filled in. Resolves when the dialog has closed.
 * @param {{ title: string, body: unknown, action?: string | ((values: any) => string),
 *   dismiss?: string, danger?: boolean, wide?: boolean,
 *   run?: (values: any, form: FormData) => unknown }} form
 * @returns {Promise<void>}
 */
export function ask({ wide, ...form }) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.classList.toggle("wide", Boolean(wide));
  dialog.setAttribute("aria-label", form.title);
  const close = () => dialog.close();
  render(html`<${Form} ...${form} close=${close} />`, dialog);
  dialog.showModal();
  addEventListener("hashchange", close);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      removeEventListener("hashchange", close);
      render(null, dialog);
      dialog.remove();
      resolve();
    };
  });
}

/** The name of the control that an error is about, if the form has it. */
function controlOf({ field }, form) {
  const control = field && form.elements[field.split(".").at(-1)];
  control?.focus?.();
  return control?.name;
}

function Form({ title, body, action, dismiss = "Cancel", danger, run, close }) {
  const [{ busy, error, name }, setState] = useState(
    /** @type {{ busy?: boolean, error?: any, name?: string }} */ ({}),
  );
  const [values, setValues] = useState({});
  const note = ({ currentTarget }) => setValues(Object.fromEntries(new FormData(currentTarget)));
  const label = typeof action === "function" ? action(values) : action;
  async function submit(event) {
    event.preventDefault();
    if (busy) return;
    const data = new FormData(event.target);
    setState({ busy: true });
    try {
      if ((await run?.(Object.fromEntries(data), data)) === STAY_OPEN) setState({});
      else close();
    } catch (error) {
      setState({ error, name: controlOf(error, event.target) });
    }
  }
  return html`<form class="stack" onSubmit=${submit} onInput=${note}>
    <h2 dir="auto">${title}</h2>
    <${FormErrors.Provider} value=${name ? { [name]: error.advice ?? error.message } : {}}>${body}<//>
    <${Problem} error=${!name && error} />
    <footer class="row">
      <button type="button" onClick=${close}>${run ? dismiss : "Close"}</button>
      ${run && html`<button class=${danger ? "danger" : "primary"} aria-busy=${busy}>${label}</button>`}
    </footer>
  </form>`;
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** Ask before something that is hard to undo. */
export const confirm = (action, text, run) =>
  ask({ title: `${action}?`, body: html`<p>${text}</p>`, action, danger: true, run });

export async function copy(text) {
  if (!navigator.clipboard) throw new Error("Copying needs HTTPS. Select the text and copy it.");
  await navigator.clipboard.writeText(text);
  toast("Copied.");
}

/** Show a value to be copied, such as a secret that is given only once. */
export function reveal(label, value, help) {
  const select = ({ target }) => target.select();
  const body = html`
    <${Field} label=${label} help=${help} value=${value} readonly onFocus=${select} />
    <p><${Button} onClick=${() => copy(value)}>Copy<//></p>
  `;
  return ask({ title: `Your ${label.toLowerCase()}`, body });
}
