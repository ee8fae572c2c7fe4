// The only ways in which anything gets into the page: as text, or as a copy of a template.

export const byId = (id) => document.getElementById(id);

/** Leaves unchanged text alone, so that a selection survives a poll and a screen reader does not repeat it. */
export function show(element, text, tone = '') {
  if (element.textContent !== text) {
    element.textContent = text;
  }
  element.dataset.tone = tone;
}

/** Sets the length of a bar, from 0 to 1. */
export function showShare(element, share) {
  element.style.setProperty('--share', `${100 * share}%`);
}

/** Appends a copy of the template, and returns its parts by name, with the copy itself as `root`. */
export function append(parent, template) {
  const root = parent.appendChild(byId(template).content.firstElementChild.cloneNode(true));
  return { root, ...partsOf(root) };
}

/** Gives the list one row for each item, reusing the rows that it has. */
export function showRows(list, template, items, fill) {
  while (list.children.length > items.length) {
    list.lastElementChild.remove();
  }
  items.forEach((item, index) => {
    const row = list.children[index];
    fill(row ? partsOf(row) : append(list, template), item);
  });
}

/**
 * Runs an action and shows the text that it returns, or why it failed. Meanwhile the buttons ignore presses. They are not
 * disabled, which would take the keyboard's focus away.
 */
export async function act(buttons, outcome, action, meanwhile = 'Working…') {
  if (buttons.some((button) => button.ariaDisabled === 'true')) {
    return;
  }
  buttons.forEach((button) => (button.ariaDisabled = 'true'));
  show(outcome, meanwhile);
  try {
    show(outcome, await action());
  } catch (failure) {
    show(outcome, failure.message, 'bad');
  } finally {
    buttons.forEach((button) => (button.ariaDisabled = 'false'));
  }
}

function partsOf(root) {
  return Object.fromEntries([...root.querySelectorAll('[data-part]')].map((part) => [part.dataset.part, part]));
}
