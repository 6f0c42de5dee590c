/** What the extension sends the viewer, each time that the viewer says it is ready and after each run. */
export interface TensorMessage {
  name: string;
  /** The contents of .npy files of one shape. */
  values: ArrayBuffer;
  expected?: ArrayBuffer;
  /** Not zero for each element that nothing wrote. */
  unwritten?: ArrayBuffer;
}
