// Runs Khronos's validator on the files given, and fails on any error or warning.
const fs = require("fs");
const validator = require("gltf-validator");

(async () => {
  const files = process.argv.slice(2);
  for (const file of files) {
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
    if (issues.numErrors || issues.numWarnings) {
      console.error(file, issues.messages.slice(0, 5));
      process.exitCode = 1;
    }
  }
  console.log(`Validated ${files.length} files`);
})();
