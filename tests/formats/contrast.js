// Runs in the page. Lists the text whose contrast with its background is below the 4.5 to 1 of WCAG 2.
export function lowContrasts() {
  // A canvas reads every notation of a colour, and blends the layers.
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paint = (colour, opacity = 1) => {
    Object.assign(pixel, { fillStyle: colour, globalAlpha: opacity });
    pixel.fillRect(0, 0, 1, 1);
  };
  const luminance = () => {
    const [red, green, blue] = [...pixel.getImageData(0, 0, 1, 1).data]
      .map((part) => part / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const hasText = (element) =>
    element.matches("[data-number], [placeholder]") ||
    [...element.childNodes].some((node) => node instanceof Text && node.data.trim());

  return [...document.body.querySelectorAll("*")]
    .filter((element) => element.checkVisibility() && hasText(element))
    .flatMap((element) => {
      const layers = [];
      for (let layer = element; layer; layer = layer.parentElement) layers.unshift(getComputedStyle(layer));
      for (const { backgroundColor } of layers) paint(backgroundColor);
      const behind = luminance();
      const { color } = getComputedStyle(element, element.matches("[placeholder]") ? "::placeholder" : null);
      paint(
        color,
        layers.reduce((product, { opacity }) => product * opacity, 1),
      );
      const ratio = (Math.max(behind, luminance()) + 0.05) / (Math.min(behind, luminance()) + 0.05);
      return ratio < 4.5 ? `${ratio.toFixed(1)}: ${element.outerHTML.slice(0, 80)}` : [];
    });
}
