// Everything that differs between Linux and macOS.
const mac = Deno.build.os === "darwin";

export const platform = {
  /** Whether `A.txt` and `a.txt` are usually the same file. */
  foldsCase: mac,
  /** The program that opens a file or a URL with the user's own application. */
  opener: mac ? "open" : "xdg-open",
};
