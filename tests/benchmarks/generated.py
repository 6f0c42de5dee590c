"""Large inputs with the mix of a kernel project: structs, constants, differentiable helpers and kernels."""

from string import Template

# `$earlier` names a helper of another group, so that calls form a tree.
GROUP = Template("""\
#define SCALE_$n $n.5
static const int kSteps$n = 4;

/// A sample on a surface.
struct Sample$n : IDifferentiable
{
    float3 position;
    float weight;

    [Differentiable]
    float energy()
    {
        return dot(position, position) * weight;
    }
}

[Differentiable]
float shade$n(float x)
{
    Sample$n sample = { float3(x, 1, 2), SCALE_$n };
    float total = $earlier(x);
    [MaxIters(kSteps$n)]
    for (int step = 0; step < kSteps$n; step++)
    {
        float3 direction = normalize(sample.position + float(step));
        total += lerp(0.0, 1.0, direction.x) * sample.energy();
    }
    float result = max(total, 0.0);
    return result;
}

// @run kernel$n<<<4, 256>>>(input = rand(1000), output = empty(1000))
[AutoPyBindCUDA]
[CUDAKernel]
void kernel$n(TensorView<float> input, TensorView<float> output)
{
    uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    if (i >= input.size(0))
        return;
    float value = input[i];
    output[i] = shade$n(value);
}

""")
GROUP_LINES = GROUP.template.count("\n")


def group(n):
    return GROUP.substitute(n=n, earlier=f"shade{(n - 1) // 8}" if n else "sin")


def write_file(folder, lines=100_000):
    """A file of at least so many lines. Its kernels are kernel0, kernel1 and so on, each with a launch."""
    path = folder / f"lines{lines}.slang"
    path.write_text("".join(group(n) for n in range(-(-lines // GROUP_LINES))))
    return path


def write_workspace(folder, files=2_000):
    """A folder of modules part0, part1 and so on. Each holds kernelN, and imports one module before it."""
    root = folder / f"files{files}"
    root.mkdir()
    for n in range(files):
        imports = f"import part{(n - 1) // 8};\n\n" if n else ""
        (root / f"part{n}.slang").write_text(imports + group(n))
    return root
