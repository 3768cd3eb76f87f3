// Copies the page's libraries, at the versions in package.json, into the Python package.
import { copyFileSync } from "node:fs";

const LIBRARIES = { preact: "dist/preact.mjs", htm: "dist/htm.mjs", idb: "build/index.js" };

for (const [name, file] of Object.entries(LIBRARIES)) {
  const target = `raytaxo/formats/viewer/vendor/${name}`;
  copyFileSync(`node_modules/${name}/${file}`, `${target}.js`);
  copyFileSync(`node_modules/${name}/LICENSE`, `${target}.LICENSE`);
}
