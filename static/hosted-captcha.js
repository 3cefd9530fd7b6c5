// Turnstile or hCaptcha inside <waitlist-form>. They look only in the site's own document, so the
// widget lives there and shows through a slot.

/**
 * @param {Element} host
 * @param {Element} widget
 * @param {Element} script Parsed, so it never runs.
 */
export function show(host, widget, script) {
  widget.replaceWith(Object.assign(document.createElement("slot"), { name: "captcha" }));
  widget.slot = "captcha";
  host.append(widget);
  const loaded = Reflect.get(window, widget.className === "h-captcha" ? "hcaptcha" : "turnstile");
  if (loaded) loaded.render(widget, { sitekey: widget.getAttribute("data-sitekey") });
  else document.head.append(Object.assign(document.createElement("script"), { src: script.getAttribute("src") }));
}
