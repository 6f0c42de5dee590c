// The CPU takes the default case where CUDA has inline code.

int doubled(int x)
{
    __target_switch
    {
    case cuda: __intrinsic_asm "(($TR)(2 * $0))";
    default: return x + x;
    }
}

// @run viaDefault(x = 4)
// @expect return = 8
int viaDefault(int x) { return doubled(x); }
