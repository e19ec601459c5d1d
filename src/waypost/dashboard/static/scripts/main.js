import { signIn } from "./session.js";
import { show } from "./navigation.js";
import { listen } from "./live.js";
import "./diagrams.js";
import "./forms.js";
import "./keys.js";

await signIn();
await show();
listen();
