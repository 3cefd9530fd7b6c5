// Finds a background on which the text of the owner's site can be read.

const DARK = [22, 22, 26];
const LIGHT = [255, 255, 255];
const MIN_CONTRAST = 4.5;

/**
 * Returns a colour's red, green, blue and alpha. Mixing turns any notation into `color(srgb r g b / a)`.
 * @param {string} colour
 * @param {HTMLElement} probe An element of ours, which is given a property that it does not show.
 */
function channels(colour, probe) {
  probe.style.floodColor = `color-mix(in srgb, ${colour}, ${colour})`;
  const [red, green, blue, alpha = 1] = getComputedStyle(probe).floodColor.match(/-?\d[\d.e-]*/g)?.map(Number) ?? [];
  return [...[red, green, blue].map((it) => 255 * Math.max(it, 0)), alpha];
}

/** @param {number[][]} colours Two of them. */
function contrast(...colours) {
  const [first, second] = colours.map((colour) => {
    const [red, green, blue] = colour.map((it) => (it / 255) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(first / second, second / first);
}

/**
 * @param {string} textColour
 * @param {HTMLElement} probe
 */
export function needsDarkGround(textColour, probe) {
  const text = channels(textColour, probe);
  return contrast(text, DARK) > contrast(text, LIGHT);
}

/**
 * Lays the site's background colours over a plain one, so the result is opaque. Gradients and
 * pictures cannot be read, so the plain one stays wherever the colours alone do not suit the text.
 * @param {HTMLElement} host
 * @param {HTMLDialogElement} dialog
 */
function paint(host, dialog) {
  const { color } = getComputedStyle(host);
  const plain = needsDarkGround(color, dialog) ? DARK : LIGHT;
  const layers = [];
  for (let it = /** @type {Element | null} */ (host); it; it = it.parentElement) {
    layers.unshift(channels(getComputedStyle(it).backgroundColor, dialog));
  }
  let ground = plain;
  for (const layer of layers) ground = ground.map((under, index) => under + (layer[index] - under) * layer[3]);
  if (contrast(ground, channels(color, dialog)) < MIN_CONTRAST) ground = plain;
  dialog.style.setProperty("--site-background", `rgb(${ground.map(Math.round)})`);
  dialog.style.setProperty("--site-text", color);
  dialog.style.colorScheme = plain === DARK ? "dark" : "light";
}

/**
 * Paints the pop-up each time that it opens, since a site can change its theme.
 * @param {HTMLElement} host
 * @param {HTMLDialogElement} dialog
 */
export function paintWhenOpen(host, dialog) {
  host.addEventListener("waitlist:open", () => paint(host, dialog));
  if (dialog.open) paint(host, dialog);
}
