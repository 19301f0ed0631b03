import * as z from "zod/mini";

const orElse = z.catch;
const bounds = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() });
export type Bounds = z.infer<typeof bounds>;

export const SMALLEST = { width: 480, height: 400 };
const USUAL = { width: 1360, height: 880 };
const ZOOM_STEPS = [0.5, 0.67, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3];

/** What the window keeps between starts. A damaged value is dropped, and the others are kept. */
export const remembered = z.object({
  bounds: orElse(z.optional(bounds), undefined),
  maximized: orElse(z.boolean(), false),
  zoom: orElse(z.number().check(z.minimum(0.5), z.maximum(3)), 1),
  /** The query of the page's address, which names its thread. */
  search: orElse(z.string().check(z.regex(/^(\?[^#]*)?$/)), ""),
  /** The version whose release notes have been seen. */
  seen: orElse(z.optional(z.string()), undefined),
});
export type Remembered = z.infer<typeof remembered>;

function overlap(a: Bounds, b: Bounds): number {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return Math.max(0, width) * Math.max(0, height);
}

/** Moves the last bounds fully onto the screen that shows most of them, or else centres them on the main screen. */
export function placeWindow(last: Bounds | undefined, main: Bounds, screens: readonly Bounds[]): Bounds {
  const [own] = last
    ? screens.filter((area) => overlap(last, area) > 0).toSorted((a, b) => overlap(last, b) - overlap(last, a))
    : [];
  const area = own ?? main;
  const width = Math.min(Math.max((last ?? USUAL).width, SMALLEST.width), area.width);
  const height = Math.min(Math.max((last ?? USUAL).height, SMALLEST.height), area.height);
  const along = (at: number | undefined, from: number, room: number): number =>
    own && at !== undefined ? Math.min(Math.max(at, from), from + room) : from + Math.floor(room / 2);
  return {
    x: along(last?.x, area.x, area.width - width),
    y: along(last?.y, area.y, area.height - height),
    width,
    height,
  };
}

export function zoomed(zoom: number, way: "in" | "out" | "reset"): number {
  if (way === "reset") return 1;
  return (way === "in" ? ZOOM_STEPS.find((step) => step > zoom) : ZOOM_STEPS.findLast((step) => step < zoom)) ?? zoom;
}
