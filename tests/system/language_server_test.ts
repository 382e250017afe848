import { checkTypeScript } from "../plugins/lsp/support.ts";

const compilerOptions = { strict: true, noEmit: true, allowImportingTsExtensions: true };

Deno.test("typescript-language-server's errors join the result of an edit", () =>
  checkTypeScript({ "tsconfig.json": JSON.stringify({ compilerOptions }) }));
