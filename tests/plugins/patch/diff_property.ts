import assert from "node:assert/strict";
import { Snapshot } from "../../../plugins/patch/project_files.ts";
import { diffOf, evaluate } from "../../../plugins/patch/reply/draft.ts";
import { holds } from "../../support/property.ts";
import { sandbox } from "../../support/sandbox.ts";
import { editedProject, tree } from "./support.ts";

/** For random files and edits, the program, given the diff, makes exactly the intended files. */
export function diffsApplyWith(program, args) {
  return holds(editedProject, async ({ before, reply, after }) => {
    using box = sandbox(before);
    const { changes, failure } = evaluate(reply, new Snapshot(box.project));
    assert.equal(failure, undefined);
    const { code, stdout, stderr } = await box.exec(program, args, { input: diffOf(changes) });
    assert.equal(code, 0, stdout + stderr);
    assert.deepEqual(tree(box.project), after);
  });
}
