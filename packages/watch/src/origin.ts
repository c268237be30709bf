import { fileURLToPath } from "node:url";

const FRAMES = 40;
/** The frames of Node and of V8's built-ins, and those that only await the running code. */
const FOREIGN_FRAME = /[( ]node:|<anonymous>\)|^at async /;
const PACKAGE_FILE = /(actors|alloc|broker|server|store|watch)\/(dist|src)\//.source;
/** The folder that holds this package, and in a checkout all the others, as a URL and a path. */
const HOME = new URL("../../", import.meta.url);
const HOMES = ["@lk/", HOME.href, fileURLToPath(HOME).replaceAll("\\", "/")];
const AT_PACKAGE = new RegExp(`^${PACKAGE_FILE}`);

/** The present stack, to be read by {@link framesOf} later if at all. */
export function captureOrigin(): Error {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = FRAMES;
  const origin = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return origin;
}

/** The frames of a stack that are not Node's, innermost first, each as "at name (file:line)". */
export function framesOf(origin: Error | undefined): string[] {
  const lines = (origin?.stack ?? "").split("\n").map((line) => line.trim());
  return lines.filter((line) => line.startsWith("at ") && !FOREIGN_FRAME.test(line));
}

/** Whether a frame is outside lk's own packages. */
export function isUsersFrame(frame: string): boolean {
  const text = frame.replaceAll("\\", "/");
  return !HOMES.some((home) =>
    text
      .split(home)
      .slice(1)
      .some((rest) => AT_PACKAGE.test(rest)),
  );
}
