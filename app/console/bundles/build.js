// Makes each bundle of this folder in static/vendor, with the licences of all that it holds.

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const BUNDLES = ["codemirror", "turndown"];

/** The content security policy forbids a style element, but not a constructed style sheet. */
const constructedSheets = {
  name: "constructed-sheets",
  setup({ onLoad }) {
    onLoad({ filter: /style-mod\.js$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      const onlyInShadows = "!root.head && root.adoptedStyleSheets";
      if (!source.includes(onlyInShadows)) throw new Error(`${path} has changed.`);
      return { contents: source.replace(onlyInShadows, "root.adoptedStyleSheets") };
    });
  },
};

async function licenceOf(folder) {
  const { name, version } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const file = (await readdir(folder)).find((each) => /^licen[sc]e/i.test(each));
  return `${name} ${version}\n\n${await readFile(`${folder}/${file}`, "utf8")}`;
}

for (const name of BUNDLES) {
  const folder = `app/console/static/vendor/${name}`;
  await mkdir(folder, { recursive: true });
  const { metafile } = await build({
    entryPoints: [`app/console/bundles/${name}.js`],
    outfile: `${folder}/${name}.js`,
    bundle: true,
    format: "esm",
    minify: true,
    legalComments: "none",
    metafile: true,
    plugins: [constructedSheets],
  });
  const packages = Object.entries(Object.values(metafile.outputs)[0].inputs)
    .filter(([, { bytesInOutput }]) => bytesInOutput)
    .flatMap(([path]) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const licences = await Promise.all([...new Set(packages)].sort().map(licenceOf));
  await writeFile(`${folder}/LICENSE`, licences.join("\n\n"));
}
