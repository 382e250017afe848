// Where every plugin's worker starts.
import { serve } from "../lib/plugin/sandbox.ts";
import { registry } from "./registry.ts";

serve(registry);
