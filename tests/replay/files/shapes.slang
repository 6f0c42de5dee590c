module shapes;
__include disc;

public interface IShape { float area(); }

public float total<T : IShape>(T shape, int count = 1) { return count * shape.area(); }

public void store(TensorView<float> to, uint at, float value)
{
    to[at] = value;
}
