// Run by apply.test.ts as a process with limits of its own. It turns `old` into the given text in each file.
import { filesIn, planIn } from './support.ts';

const [length, ...paths] = process.argv.slice(2);
const files = filesIn(process.cwd());
// Loads what is loaded on first use, while this process can still read the sources.
await planIn(files, paths[0], 'old', 'new');
if (process.env.BECOME_NOBODY && process.getuid() === 0) {
  process.setgid(65534);
  process.setuid(65534);
}
try {
  const changes = await Promise.all(paths.map((path) => planIn(files, path, 'old', 'n'.repeat(Number(length)))));
  await files.apply(changes);
} catch (error) {
  console.log(error.message);
}
