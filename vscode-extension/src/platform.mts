// All that depends on the operating system.

/** The server's place inside the extension. */
export const bundledServer = process.platform === "win32" ? "dist/slanglens.exe" : "dist/slanglens";

/** The Marketplace's name for this kind of machine, such as "linux-x64". */
export const packageTarget = `${process.platform}-${process.arch}`;
