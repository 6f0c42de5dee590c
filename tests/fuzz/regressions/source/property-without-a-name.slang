struct P
{
    int a;
    property int  { get { return a; } set { a = newValue; } }
}
