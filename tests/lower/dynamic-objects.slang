// Interface values that come from data. Conformers are numbered in the order of their declarations.

[anyValueSize(8)]
interface ILight { float power(); }

struct Lamp : ILight
{
    float watts;
    float power() { return watts; }
}

struct Strip : ILight
{
    uint16_t count;
    float each;
    float power() { return count * each; }
}

// @run fromBytes(id = 0, words = [1073741824, 0])
// @expect return = 2
// @run fromBytes(id = 1, words = [3, 1073741824])
// @expect return = 6
float fromBytes(uint id, uint2 words) { return createDynamicObject<ILight>(id, words).power(); }

RWStructuredBuffer<ILight> lights;
RWStructuredBuffer<float> powers;

// @run fromBuffer<<<1>>>(lights = [{header = [0, 0, 1, 0], payload = [3, 1073741824]}], powers = empty(2))
// @expect powers = [6, 5]
[numthreads(1, 1, 1)]
void fromBuffer()
{
    powers[0] = lights[0].power();
    lights[0] = Lamp(5);
    powers[1] = lights[0].power();
}
