// Guards that are off by one, and tensors with two ranks.

void loose(TensorView<float> t, uint i)
{
    if (i > t.size(0)) // warning: guard-off-by-one
        return;
    t[i] = 1;
}

void looseInSecondDimension(DiffTensorView t, uint3 at)
{
    let width = t.size(1);
    if (at.x >= t.size(0) || width < at.y) // warning: guard-off-by-one
    {
        return;
    }
    t.store(at.xy, 1);
}

void looseThroughCopy(TensorView<float> t, uint3 at)
{
    if (at.x > t.size(2)) // warning: guard-off-by-one
        return;
    uint3 reversed = uint3(at.z, at.y, at.x);
    t[reversed] = 1;
}

void looseAround(TensorView<float> t, int i)
{
    if (i <= t.size(0)) // warning: guard-off-by-one
        t[uint2(i, 0)] = 1;
}

void looseLoop(TensorView<float> t)
{
    for (uint i = 0; i <= t.size(0); i++) // warning: guard-off-by-one
        t[i] = 1;
}

void forPrevious(TensorView<float> t, uint i) { if (i > t.size(0)) return; t[i - 1] = 1; }
void stepsBack(TensorView<float> t, uint i) { if (i > t.size(0)) return; i--; t[i] = 1; }
void earlierCopy(TensorView<float> t, uint i) { let j = i; i++; if (i > t.size(0)) return; t[j] = 1; }
void forOffsets(TensorView<float> t, TensorView<int> ends, uint i) { if (i > t.size(0)) return; ends[i] = 1; }
void guardedAgain(TensorView<float> t, uint i) { if (i > t.size(0)) return; if (i < t.size(0)) t[i] = 1; }
void otherDimension(TensorView<float> t, uint i) { if (i > t.size(0)) return; t[0, i] = 1; }

struct Layer { TensorView<float> weights; TensorView<float> bias; };

float pixel(TensorView<float> image) { return image[0, 0, 0]; }

void twoRanks(TensorView<float> t)
{
    float old;
    t.InterlockedAdd(uint2(0, 0), 1, old);
    t.store(0, old); // warning: rank-conflict
    t.store(1, old);
}

void inCallee(TensorView<float> t)
{
    t[0, 0] = 1;
    t[1, 1] = pixel(t); // warning: rank-conflict
}

void inField(Layer layer)
{
    let weights = layer.weights;
    layer.bias[0] = layer.weights[0, 0];
    weights[0] = 1; // warning: rank-conflict
}

float byDims(TensorView<float> t) { return t.dims() == 1 ? t[0] : t[0, 0]; }

float afterDims(TensorView<float> t)
{
    let isFlat = t.dims() == 1;
    if (isFlat)
        return t[0];
    return t[0, 0];
}

void reassigned(TensorView<float> t, TensorView<float> other) { t[0] = 1; t = other; t[0, 0] = 1; }
