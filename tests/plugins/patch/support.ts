import assert from "node:assert/strict";
import { evaluate } from "../../../plugins/patch/reply/draft.ts";
import { Snapshot } from "../../../plugins/patch/project_files.ts";
import { fc, textOf } from "../../support/property.ts";

export function block(path, search, replace) {
  return `File: ${path}\n<<<<<<< SEARCH\n${search}=======\n${replace}>>>>>>> REPLACE\n`;
}

/** Runs jig, expects success, and gives its output. */
export async function ok(box, ...args) {
  const { code, stdout, stderr } = await box.jig(...args);
  assert.equal(code, 0, stderr);
  return stdout;
}

/** Runs jig, and expects it to print nothing and fail for the given reason. */
export async function fails(box, reason, ...args) {
  const { code, stdout, stderr } = await box.jig(...args);
  assert.deepEqual([code, stdout], [1, ""], stderr);
  assert.match(stderr, reason);
}

/** A request as a list of short labels: file blocks by their paths, and without what jig says of itself. */
export function outline({ body }) {
  const messages = body.messages.slice(1).map(({ content }) => content);
  return messages.flatMap((text, i) => {
    const own = /^(These |My next|Answer my next)/;
    if (own.test(messages[i - 1] ?? "") || /^(My next|Answer my next)/.test(text)) return [];
    const paths = [...text.matchAll(/<file path="(.*)">/g)].map(([, path]) => path).join(",");
    return paths ? `${text.startsWith("These are") ? "static" : "floating"} ${paths}` : text;
  });
}

/** The files below `folder`, as an object. */
export function tree(folder, prefix = "") {
  return Object.fromEntries(
    [...Deno.readDirSync(folder)].filter(({ name }) => name !== ".git").flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory) return Object.entries(tree(path, `${prefix}${entry.name}/`));
      return [[prefix + entry.name, new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path))]];
    }),
  );
}

/** What a reply makes of the sandbox's project: its files afterwards, or the code of the failure. */
export function outcomeOf(box, reply) {
  const { changes, failure } = evaluate(reply, new Snapshot(box.project));
  if (failure) return { failed: failure.code };
  return {
    files: { ...tree(box.project), ...Object.fromEntries(changes.map(({ name, after }) => [name, after ?? null])) },
  };
}

const NAMES = ["a.txt", "sub/b c.txt", 'q"uo\\te', "菜单/café.md", "tab\there", "-dash", "x b/y"];
const WORDS = ["a", " ", "\t", "--- a/x", "+", "-", "@@", "\\", "茶", "🍵", "\f", "\u2028", "$&", "diff --git "];

/** One file, an edit of it, and the result, which is worked out here without the code under test. */
const editedFile = fc.record({
  kind: fc.constantFrom("edit", "edit", "edit", "create", "delete"),
  lines: fc.array(textOf(WORDS, 3), { minLength: 1, maxLength: 14 }),
  added: fc.array(textOf(WORDS, 3), { maxLength: 4 }),
  places: fc.tuple(fc.nat(), fc.nat()),
  ending: fc.constantFrom("\n", "\r\n"),
  bom: fc.constantFrom("", "\ufeff"),
  finalNewline: fc.boolean(),
}).map(({ kind, lines: words, added: more, places, ending: wanted, bom, finalNewline }) => {
  // One line with no ending shows no convention.
  const ending = words.length > 1 || finalNewline ? wanted : "\n";
  const [lines, added] = [words.map((word, i) => `${word}#${i}`), more.map((word) => `${word}!`)];
  const body = (some) => some.map((line) => `${line}\n`).join("");
  const file = (some) => some.length ? bom + some.join(ending) + (finalNewline ? ending : "") : undefined;
  if (kind === "create") return { search: "", replace: body(added), after: body(added) };
  if (kind === "delete") return { before: file(lines), search: body(lines), replace: "" };
  const [from, to] = places.map((place) => place % lines.length).sort((a, b) => a - b);
  const after = file(lines.toSpliced(from, to - from + 1, ...added));
  return { before: file(lines), search: body(lines.slice(from, to + 1)), replace: body(added), after };
});

/** A project, a reply, and the project that the reply means. */
export const editedProject = fc.dictionary(fc.constantFrom(...NAMES), editedFile, { minKeys: 1, noNullPrototype: true })
  .map((edits) => {
    const side = (key) =>
      Object.fromEntries(
        Object.entries(edits).flatMap(([name, edit]) => edit[key] === undefined ? [] : [[name, edit[key]]]),
      );
    const reply = Object.entries(edits).map(([name, { search, replace }]) => block(name, search, replace)).join("\n");
    return { before: side("before"), reply, after: side("after") };
  });
